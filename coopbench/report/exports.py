"""Standings and episodes as files for other programs."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from ..contracts.player import Message
from ..engine.episode import assistant
from ..errors import log
from ..files import csv_line
from ..format.identity import Protocol
from ..format.record import Move, Record
from ..plan.estimate import total_if_all_known
from ..scoring.boards import Leaderboard
from ..scoring.metrics import Measurer

_FIELDS = ("id", "game", "protocol", "index", "ending", "score", "imported")
_COUNTS = ("replies", "unreadable", "cut_off", "forfeits")
_OF_A_MOVE = ("episode", "game", "control", "player", "partner", "role", "seat", "turn", "move", "mark")
_USED_BY_A_MOVE = ("input_tokens", "output_tokens", "reasoning_tokens", "cost")
_USAGE = ("input_tokens", "output_tokens", "cost")


def standings_csv(results: Leaderboard) -> str:
    """A row for each player and reference, on each board and in Overall."""
    rows = results.rows()
    columns = list(dict.fromkeys(key for row in rows for key in row))
    return csv_line(columns) + "".join(csv_line(map(row.get, columns)) for row in rows)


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
    """A header, and a row for each episode of these protocols."""
    seats = max((len(protocol.roles) for protocol in protocols), default=0)
    by_game = sorted(protocols, key=lambda protocol: protocol.game)
    metrics = list(dict.fromkeys(name for protocol in by_game for name in measurer.summaries[protocol.id]))
    control = ["control"] * any(protocol.control for protocol in protocols)
    yield csv_line([*_FIELDS, *control, *(f"player_{seat}" for seat in range(seats)), *_COUNTS, *_USAGE, *metrics])
    for record in records:
        row: list[object] = [getattr(record, name) for name in _FIELDS]
        row += [record.terms.control] * len(control)
        row += [*record.players, *[None] * (seats - len(record.players))]
        row += _counts(record)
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


def _counts(record: Record) -> list[int]:
    statuses = Counter(move.status for move in record.moves)
    return [statuses.total(), statuses["unreadable"], statuses["cut_off"], sum(move.forfeit for move in record.moves)]


def _used(record: Record, name: str) -> float | None:
    """An amount summed over the models' calls; unknown if any of them did not report it."""
    amounts = [getattr(move.usage, name, None) for move in record.moves if record.team[move.seat].kind == "model"]
    return total_if_all_known(amounts)
