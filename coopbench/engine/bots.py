"""Bots' play, with no runner and no folder: one episode, and what the references score with a game's panel."""

import json
import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from random import Random
from statistics import fmean
from typing import Any

from ..api_keys import safe_message
from ..contracts.game import Bot, Game
from ..contracts.player import Request
from ..files import WordCache, shipped
from ..format.identity import bot_identity
from ..format.manifest import Contest, ReferenceScores
from ..frozen import digest
from .dealer import Dealer, seatings
from .episode import Episode, step

Policy = Callable[[Request], str]
Seat = str | Policy
"""What holds a seat: a bot or a kind of partner, as it is written for `run`; or a policy."""
_ANY_BOT = bot_identity("bot")

RANDOM, BASELINE, ADAPTIVE = "bot/random", "bot/routine", "bot/adaptive"
MOST_INSTANCES = 500
EDITION = "standard.json"


def bot_policy(game: Game, name: str) -> Policy:
    """One of a game's bots, seeded as in a run."""
    return partial(bot_reply, game.bots[name])


def bot_reply(bot: Bot, request: Request) -> str:
    """What a bot says to a request. Its generator depends on the request alone."""
    reply = bot(request.view, Random(request.seed))
    if not isinstance(reply, str):
        raise TypeError(f"a bot replies with text, and not a {type(reply).__name__}")
    return reply


def play_out(dealer: Dealer, index: int, team: Sequence[Seat], prompted: bool = False) -> Episode:
    """A finished episode, with empty prompts unless `prompted`.

    Every word counts as existing, since a validator might need a network.
    """
    identities = [bot_identity(each) if isinstance(each, str) else _ANY_BOT for each in team]
    policies = [
        partial(bot_reply, dealer.bot_in(index, identities, seat)) if isinstance(each, str) else each
        for seat, each in enumerate(team)
    ]
    episode = Episode(dealer, index, identities, reject=lambda words: (), prompted=prompted)
    step(episode, lambda request: policies[request.seat](request))
    return episode


def partner_on(game: Game, index: int) -> str:
    """The kind whose turn an instance is."""
    return game.panel[index % len(game.panel)]


def teams_with(dealer: Dealer, partner: str, role: str | None = None) -> Iterator[list[str | None]]:
    """Each team that a player has with a partner: by seat, the partner's name, or None for the player."""
    for _, team in seatings(dealer.protocol.roles, "", partner, role, dealer.seatings):
        yield [name or None for name in team]


def scores_with_panel(dealer: Dealer, player: Seat, instances: Iterable[int], role: str | None = None) -> list[float]:
    """On each of these instances, a player's mean over its teams with the partner whose turn it is."""
    scores = []
    for index in instances:
        teams = ([name or player for name in team] for team in teams_with(dealer, partner_on(dealer.game, index), role))
        scores.append(fmean(play_out(dealer, index, team).outcome.score for team in teams))
    return scores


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
    """From the edition, or else played. Only its games' scores are cached: another game may still be being written."""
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
