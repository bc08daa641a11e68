"""References: what known bots score with a game's panel.

On the public seed, the shipped edition of `standard` has their scores. Any others are played. Those of the edition's
games are then kept in the user's cache, since their bots never change; another game's may still be being written.
"""

import json
import sqlite3
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from statistics import fmean
from typing import Any

from ..api_keys import safe_message
from ..files import WordCache, shipped
from ..format.manifest import Contest, ReferenceScores
from ..frozen import digest
from .bots import partner_on, play_out, teams_with
from .dealer import Dealer

RANDOM, BASELINE, ADAPTIVE = "bot/random", "bot/routine", "bot/adaptive"
MOST_INSTANCES = 500
EDITION = "standard.json"


@cache
def edition() -> Mapping[str, Any]:
    """By protocol: its `game`, a hash of each of its `instances`, and the scores of its `references` on them."""
    protocols: Mapping[str, Any] = json.loads((shipped("suites") / EDITION).read_bytes())["protocols"]
    return protocols


def shipped_scores(protocol: str, contest: Contest) -> dict[str, dict[int, float]]:
    """By reference and instance, those that the edition has for a contest."""
    held = edition().get(protocol)
    if held is None or contest.role or contest.seats_in_turn != held["seats_in_turn"]:
        return {}
    return {name: dict(enumerate(scores)) for name, scores in held["references"].items()}


def reference_teams(dealer: Dealer, contest: Contest, index: int) -> list[list[str | None]]:
    """Those that a player would have on one instance: by seat, a partner, or None for the player."""
    partners = [partner_on(dealer.game, index)] if contest.in_turn else dealer.game.panel
    teams = (team for partner in partners for team in teams_with(dealer, partner, contest.role))
    return [team for team in teams if contest.deals(index, team)]


def play_reference(dealer: Dealer, contest: Contest, name: str, index: int) -> float:
    """A bot's score on one instance."""
    teams = ([partner or name for partner in team] for team in reference_teams(dealer, contest, index))
    return fmean(play_out(dealer, index, team).outcome.score for team in teams)


def reference_scores(
    dealer: Dealer, contest: Contest, instances: Iterable[int], known: Sequence[ReferenceScores] = ()
) -> list[ReferenceScores]:
    """Each reference of a panel contest, on the first of these instances and on any that are `known`."""
    first, found = sorted(instances)[:MOST_INSTANCES], []
    for bot, summary in dealer.game.all_references.items():
        name, failure = f"bot/{bot}", None
        scores: dict[int, float] = {}
        for each in known:
            if each.name == name and each.is_for(contest):
                scores |= each.scores
        try:
            scores |= _scores(dealer, contest, name, set(first) - scores.keys())
        except Exception as error:  # a third party's bot must not cost anyone their run
            scores, failure = {}, safe_message(f"{type(error).__name__}: {error}")
        played_as: dict[str, Any] = {"role": contest.role, "seats_in_turn": contest.seats_in_turn}
        found.append(ReferenceScores(name=name, summary=summary, scores=scores, failure=failure, **played_as))
    return found


def _scores(dealer: Dealer, contest: Contest, name: str, instances: Collection[int]) -> dict[int, float]:
    protocol = dealer.protocol
    of_edition = shipped_scores(protocol.id, contest).get(name, {})
    scores = {index: of_edition[index] for index in instances if index in of_edition}
    missing = sorted(set(instances) - scores.keys())
    if not missing or protocol.versioned not in (each["game"] for each in edition().values()):
        return scores | {index: play_reference(dealer, contest, name, index) for index in missing}

    kept = WordCache("references", "scores", digest([protocol.id, name, contest.role, contest.seats_in_turn]))
    with suppress(OSError, sqlite3.Error):  # without a cache they are only played again
        scores |= {int(index): score for index, score in kept.get(list(map(str, missing))).items()}
    played = {index: play_reference(dealer, contest, name, index) for index in missing if index not in scores}
    with suppress(OSError, sqlite3.Error):
        kept.put({str(index): score for index, score in played.items()})
    return scores | played
