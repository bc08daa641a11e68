"""The golden transcript: all that is frozen in a version of a game, kept beside its rules."""

import inspect
import json
import sys
from itertools import zip_longest
from pathlib import Path
from typing import Any

from ..engine.bots import Policy, bot_policy, partner_on, play_out, teams_with
from ..engine.dealer import Dealer
from ..errors import GameError
from ..format.identity import bot_identity
from ..format.record import Record
from ..frozen import digest
from . import sample

SHOWN_MOVES = 12
"""Only so many moves of each episode are written out. A hash stands for all of them."""
EPISODES = 10
WORDY_EPISODES = 40


def transcript(dealer: Dealer) -> dict[str, Any]:
    """The play of `bot/random`, the anchors, the partners and the references, and of illegal and wordy replies."""
    policies = {"bot/random": sample.random_policy(dealer.game)}
    policies |= {f"bot/{name}": bot_policy(dealer.game, name) for name in dealer.game.anchors}
    policies["careless"] = sample.with_garbage(dealer, 0.4, [""])
    episodes = {name: _played(dealer, name, policy, EPISODES) for name, policy in policies.items()}
    every = [record for records in episodes.values() for record in records]
    wordy = _played(dealer, "wordy", sample.wordy(dealer), WORDY_EPISODES)
    return {
        "settings": dealer.protocol.brief.settings,
        "roles": list(dealer.protocol.roles),
        "temperature": dealer.game.temperature,
        "first episodes": {name: _written(records[0]) for name, records in episodes.items()},
        "hash of all episodes": digest(list(map(_whole, every))),
        "wordy replies": {
            "first episode": _written(wordy[0]),
            "hash of all episodes": digest(list(map(_whole, wordy))),
        },
        **_population(dealer),
        **({"secrets": str(dealer.game.secrets(dealer.instance(0), 0))} if dealer.game.secrets else {}),
        **_references(dealer),
        **_briefings(dealer),
    }


def require_same(dealer: Dealer, record: bool) -> None:
    """Raise `GameError` if it differs from its transcript. `record` writes what is missing, and replaces nothing."""
    game, now = dealer.game, transcript(dealer)
    has_defaults = game.settings.model_construct() == dealer.settings
    path = _path(dealer, has_defaults)
    if path is None:
        return
    kept = json.loads(path.read_bytes()) if path.exists() else None
    if kept is not None:
        change = _change(now | kept, now, "")  # a part that it lacks is not held
        if change:
            raise GameError(
                f"the prompts, rules, readers, partners or references changed against {path} at {change}. "
                f"If this version was never released, delete that file and run: coopbench check {game.name} --record. "
                "If it was, undo the change, or raise Game.version first"
            )
    if record and kept != now:
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(now, indent=1) + "\n", "utf-8")
    # Other settings need no transcript, but are held to one that was recorded.
    if has_defaults and not path.exists():
        name = f"{game.name}@{game.version}"
        how = f"coopbench check {name} --record; or, in Python, coopbench.testing.faults(GAME, record=True)"
        raise GameError(f"there is no golden transcript {path}; write it with: {how}")


def _population(dealer: Dealer) -> dict[str, Any]:
    """The habits that it draws, and how its partners play with `bot/random`."""
    records = [record for record, _ in sample.with_population(dealer, EPISODES) if "bot/random" in record.players]
    partners = [record.partner.model_dump() for record in records if record.partner]
    first = {partner["kind"]: partner["habits"] for partner in reversed(partners)}
    whole = digest([partners, list(map(_whole, records))])
    found = {"first of each kind": first, "hash of all episodes": whole}
    return {"drawn partners": found} if records else {}


def _references(dealer: Dealer) -> dict[str, str]:
    """How each plays with every kind of partner."""
    game, found = dealer.game, {}
    for name in (f"bot/{name}" for name in game.all_references if not game.partners):
        instances = range(max(EPISODES, len(game.panel)))
        teams = ((index, team) for index in instances for team in teams_with(dealer, partner_on(game, index)))
        episodes = (play_out(dealer, index, [each or name for each in team]) for index, team in teams)
        found[f"reference {name}"] = digest([_whole(episode.record()) for episode in episodes])
    return found


def _briefings(dealer: Dealer) -> dict[str, Any]:
    """They are part of Told's prompts."""
    texts = []
    for index in range(len(dealer.game.panel) if dealer.can_be_told() else 0):
        for team in teams_with(dealer, partner_on(dealer.game, index)):
            briefing = dealer.under("told").briefing_for(index, [bot_identity(name or "bot") for name in team])
            texts.append(briefing.text if briefing else "")
    return {"briefings": {"first": texts[0], "hash of all": digest(texts)}} if texts else {}


def _path(dealer: Dealer, has_defaults: bool) -> Path | None:
    """In `golden/`, beside the module of the game's instance. A game in a notebook has no such folder."""
    game = dealer.game
    if not getattr(sys.modules.get(game.instance.__module__), "__file__", None):
        return None
    suffix = "" if has_defaults else f"-{dealer.protocol.id}"
    return Path(inspect.getfile(game.instance)).parent / "golden" / f"{game.name}-v{game.version}{suffix}.json"


def _played(dealer: Dealer, name: str, policy: Policy, episodes: int) -> list[Record]:
    return [sample.play(dealer, index, name, policy)[0] for index in range(episodes)]


def _written(record: Record) -> dict[str, Any]:
    moves = [{"seat": move.seat, "prompt": move.prompt, "reply": move.reply} for move in record.moves[:SHOWN_MOVES]]
    return {"instance": record.instance, "moves": moves, "ending": record.ending, "score": round(record.score, 9)}


def _whole(record: Record) -> object:
    events = [event.model_dump(include={"seat", "prompt", "reply", "words"}) for event in record.events]
    return [record.instance, events, record.ending, round(record.score, 9)]


def _change(old: Any, new: Any, where: str) -> str | None:
    """The first place where two JSON values differ."""
    if old == new:
        return None
    if isinstance(old, dict) and isinstance(new, dict):
        parts = [(old.get(key), new.get(key), f"{where}/{key}") for key in new]
    elif isinstance(old, list) and isinstance(new, list):
        parts = [(*pair, f"{where}/{number}") for number, pair in enumerate(zip_longest(old, new))]
    else:
        was, now = ("nothing" if each is None else str(each) for each in (old, new))
        same = next((place for place, pair in enumerate(zip_longest(was, now)) if pair[0] != pair[1]), 0)
        start = max(0, same - 30)
        return f"{where}: was {was[start : start + 80]!r}, is {now[start : start + 80]!r}"
    return next(filter(None, (_change(*part) for part in parts)), None)
