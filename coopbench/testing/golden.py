"""The golden transcript: what a version of a game says and does, kept beside its rules."""

import inspect
import json
import sys
from itertools import zip_longest
from pathlib import Path
from typing import Any

from ..contracts.data import digest
from ..contracts.record import Record
from ..play.dealer import Dealer
from . import sample

SHOWN_MOVES = 12
"""Only so many moves of each episode are written out. A hash stands for all of them."""


def transcript(dealer: Dealer) -> dict[str, Any]:
    """Random play, the panel's play, and play with illegal replies in it, on a few instances each."""
    names = dict.fromkeys(["random", *dealer.game.panel])
    players = {f"bot/{name}": sample.bot(dealer, name) for name in names}
    players["careless"] = sample.with_garbage(dealer, 0.4, [""])
    episodes = {
        name: [sample.play(dealer, index, name, reply)[0] for index in range(10)] for name, reply in players.items()
    }
    return {
        "settings": dealer.protocol.brief.settings,
        "roles": list(dealer.protocol.roles),
        "temperature": dealer.game.temperature,
        "first episodes": {name: _written(records[0]) for name, records in episodes.items()},
        "hash of all episodes": digest([_whole(record) for records in episodes.values() for record in records]),
    }


def _written(record: Record) -> dict[str, Any]:
    moves = [{"seat": move.seat, "prompt": move.prompt, "reply": move.reply} for move in record.moves[:SHOWN_MOVES]]
    return {"instance": record.instance, "moves": moves, "ending": record.ending, "score": round(record.score, 9)}


def _whole(record: Record) -> object:
    return [
        record.instance,
        [event.model_dump(include={"seat", "prompt", "reply", "words"}) for event in record.events],
        record.ending,
        round(record.score, 9),
    ]


def fault(dealer: Dealer, record: bool) -> str | None:
    game, now = dealer.game, transcript(dealer)
    module = sys.modules.get(game.instance.__module__)
    if not getattr(module, "__file__", None):
        return None  # a game in a notebook has no folder to keep one in
    defaults = game.settings.model_construct() == dealer.settings
    name = f"{game.name}-v{game.version}{'' if defaults else f'-{dealer.protocol.id}'}.json"
    path = Path(inspect.getfile(game.instance)).parent / "golden" / name
    if record and not path.exists():
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(now, indent=1) + "\n", "utf-8")
    if not path.exists():
        # Other settings need no transcript, but are held to one that was recorded.
        return (
            f"there is no golden transcript {path}; write it with: coopbench check {game.name} --record"
            if defaults
            else None
        )
    if change := _change(json.loads(path.read_bytes()), now, ""):
        return (
            f"the prompts, rules or anchors changed against {path} at {change}. Undo that, or raise Game.version "
            "and run check --record. If this version was never released, delete the file and record it again"
        )
    return None


def _change(old: Any, new: Any, where: str) -> str | None:
    """The first place where two JSON values differ."""
    if isinstance(old, dict) and isinstance(new, dict):
        parts = [(old.get(key), new.get(key), f"{where}/{key}") for key in old | new]
    elif isinstance(old, list) and isinstance(new, list):
        parts = [(*pair, f"{where}/{number}") for number, pair in enumerate(zip_longest(old, new))]
    elif old == new:
        return None
    else:
        was, now = str(old), str(new)
        start = max(
            0,
            next(
                (n for n, pair in enumerate(zip(was, now, strict=False)) if pair[0] != pair[1]), min(len(was), len(now))
            )
            - 30,
        )
        return f"{where}: was {was[start : start + 80]!r}, is {now[start : start + 80]!r}"
    return next(filter(None, (_change(*part) for part in parts)), None)
