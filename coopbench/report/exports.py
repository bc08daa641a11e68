"""Standings and episodes as files for other programs."""

import json
import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any
from uuid import UUID

from ..contracts.player import Message
from ..engine.episode import assistant
from ..errors import UsageError, log
from ..files import csv_line, replace_text
from ..format.identity import Protocol
from ..format.record import Move, Record
from ..plan.estimate import total_if_all_known
from ..scoring.boards import Board, Interval, Leaderboard, Overall
from ..scoring.metrics import Measurer

_FIELDS = ("id", "game", "protocol", "index", "ending", "score", "imported")
_COUNTS = ("replies", "unreadable", "cut_off", "forfeits")
_OF_A_MOVE = ("episode", "game", "control", "player", "partner", "role", "seat", "turn", "move", "mark")
_USED_BY_A_MOVE = ("input_tokens", "output_tokens", "reasoning_tokens", "cost")
_USAGE = ("input_tokens", "output_tokens", "cost")


def standings_csv(results: Leaderboard) -> str:
    rows = results.rows()
    columns = list(dict.fromkeys(key for row in rows for key in row))
    return csv_line(columns) + "".join(csv_line(map(row.get, columns)) for row in rows)


def every_eval_ever(results: Leaderboard) -> Iterator[str]:
    """A JSON line for each model, in version 0.3 of that project's schema, with its final scores with the panels."""
    found: defaultdict[tuple[str, str], list[dict[str, Any]]] = defaultdict(list)
    tables: list[tuple[str, Board | Overall]] = [
        (f"overall ({each.suite})", each) for each in results.overall if each.suite
    ]
    for board in results.boards:
        if board.panel and board.terms.split == "test" and not (board.role or board.terms.control):
            tables.append((f"{board.terms.versioned} ({board.suite or f'configuration {board.protocol}'})", board))
    for title, table in tables:
        for player in table.players:
            if player.kind == "model" and player.rank and not table.partial:
                found[player.name, player.model].append(_result(title, "score", player.score, player.interval, 1))
                if player.adaptation_interval and isinstance(table, Board):
                    adaptation = _result(title, "adaptation", player.adaptation, player.adaptation_interval, None)
                    found[player.name, player.model].append(adaptation)
    if not found:
        raise UsageError("no model has a rank on a finished board with a game's panel, so there is nothing to export")
    now, unknown = str(int(time.time())), dict.fromkeys(["deployment_type", "model_availability"], "unknown")
    source = {"source_type": "evaluation_run", "source_organization_name": "unknown", "evaluator_relationship": "other"}
    for (name, model), own in found.items():
        document = {
            "schema_version": "0.3.0",
            "evaluation_id": f"coopbench/{name}/{now}",
            "retrieved_timestamp": now,
            "source_metadata": {"source_name": "coopbench", **source},
            "eval_library": {"name": "coopbench", "version": version("coopbench")},
            "model_info": {"name": name, "id": "/".join(model.split("/")[-2:]), "additional_details": unknown},
            "evaluation_results": own,
        }
        yield json.dumps(document) + "\n"


def _result(
    title: str, metric: str, value: float | None, interval: Interval | None, most: int | None
) -> dict[str, Any]:
    """A metric with no `most` has no bounds."""
    lower, upper = interval or (None, None)
    bounds = {"min_score": 0, "max_score": most} if most else {"min_score": "-Infinity", "max_score": "Infinity"}
    confidence = {"confidence_interval": {"lower": lower, "upper": upper, "confidence_level": 0.95}}
    return {
        "evaluation_name": f"coopbench {title}",
        "source_data": {"dataset_name": "coopbench", "source_type": "other"},
        "metric_config": {
            "metric_id": f"coopbench.{metric}",
            "lower_is_better": False,
            "score_type": "continuous",
            **bounds,
        },
        "score_details": {"score": value, "uncertainty": confidence},
    }


def write_every_eval_ever(lines: Iterable[str], out: Path) -> Iterator[Path]:
    """Write each as a file, where that project keeps it. The same player's file is replaced by a later export."""
    for line in lines:
        about = json.loads(line)["model_info"]
        developer, model = (
            re.sub(r"[^\w.-]|^\.", "-", part)[:100] for part in f"unknown/{about['id']}".split("/")[-2:]
        )
        name = UUID(bytes=sha256(about["name"].encode()).digest()[:16], version=4)
        path = out / "data" / "coopbench" / developer / model / f"{name}.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_text(path, [line])
        yield path


def chats(records: Iterable[Record], systems: Mapping[str, str]) -> Iterator[str]:
    """A JSON line for each conversation: one for each seat that moved or, in a game without history, each turn.

    `systems` are the system prompts, by the player's id.
    """
    imported = 0
    for record in records:
        if record.imported:
            imported += 1
            continue
        for seat, player in enumerate(record.team):
            yield from chats_of(record, seat, systems.get(player.id))
    if imported:
        log.warning("%d imported episodes are left out: their prompts were not recorded", imported)


def chats_of(record: Record, seat: int, system: str | None = None) -> Iterator[str]:
    """Those of one seat."""
    about = {"episode": record.id, "game": record.game, "seat": seat, "role": record.terms.roles[seat]}
    if record.terms.control:
        about["control"] = record.terms.control
    for messages in _conversations(record, seat):
        if system and not any(move.calls for move in record.moves if move.seat == seat):  # which have it already
            messages.insert(0, {"role": "system", "content": system})
        yield json.dumps({"messages": messages, "score": record.score, "player": record.players[seat], **about}) + "\n"


def episodes_csv(records: Iterable[Record], protocols: Sequence[Protocol], measurer: Measurer) -> Iterator[str]:
    seats = max((len(protocol.roles) for protocol in protocols), default=0)
    by_game = sorted(protocols, key=lambda protocol: protocol.game)
    metrics = list(dict.fromkeys(name for protocol in by_game for name in measurer.summaries[protocol.id]))
    control = ["control"] * any(protocol.control for protocol in protocols)
    yield csv_line([*_FIELDS, *control, *(f"player_{seat}" for seat in range(seats)), *_COUNTS, *_USAGE, *metrics])
    for record in records:
        row: list[object] = [getattr(record, name) for name in _FIELDS]
        row += [record.terms.control] * len(control)
        row += [*record.players, *[None] * (seats - len(record.players))]
        statuses, forfeits = Counter(move.status for move in record.moves), sum(move.forfeit for move in record.moves)
        row += [statuses.total(), statuses["unreadable"], statuses["cut_off"], forfeits]
        row += [_used(record, name) for name in _USAGE]
        fractions = measurer.measure(record)
        for name in metrics:
            top, bottom = fractions.get(name, (0, 0))
            row.append(top / bottom if bottom else None)
        yield csv_line(row)
    for note in measurer.notes():
        log.warning("%s", note)


def moves_csv(records: Iterable[Record]) -> Iterator[str]:
    """A header, and a row for each reply. One that was refused has no move."""
    yield csv_line([*_OF_A_MOVE, *_USED_BY_A_MOVE, "line"])
    for record in records:
        for move in record.moves:
            used = (getattr(move.usage, name, None) for name in _USED_BY_A_MOVE)
            yield csv_line([*_of_a_move(record, move), *used, move.line or move.problem])


def _of_a_move(record: Record, move: Move) -> list[object]:
    others = record.players[: move.seat] + record.players[move.seat + 1 :]
    player, partner = record.players[move.seat], " + ".join(dict.fromkeys(others))
    was_not_stored = move.read is None and move.status == "ok"
    role, read = record.terms.roles[move.seat], move.reply if was_not_stored else move.read
    return [record.id, record.game, record.terms.control, player, partner, role, move.seat, move.turn, read, move.mark]


def _conversations(record: Record, seat: int) -> list[list[Any]]:
    """For an agent that calls a model, each call is one."""
    own = [move for move in record.moves if move.seat == seat]
    if calls := [call for move in own for call in move.calls]:
        return [[*call.messages, assistant(call.reply)] for call in calls]
    conversations: list[list[Message]] = []
    for move in own:
        if move.afresh or not conversations:
            conversations.append([])
        conversations[-1] += [{"role": "user", "content": move.prompt}, assistant(move.reply)]
    return conversations


def _used(record: Record, name: str) -> float | None:
    """An amount summed over the models' calls; unknown if any of them did not report it."""
    amounts = [getattr(move.usage, name, None) for move in record.moves if record.team[move.seat].kind == "model"]
    return total_if_all_known(amounts)
