"""The team's figures on the board; and for the report, how each player spends its turns, and how its fireworks grow."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean
from typing import Any

from coopbench import Analysis, Embed, Metric, Plot, Record, Table, mean_line

from .presentation import moments
from .rules import Conduct, Deal, Outcome
from .table import MOVES, PERFECT

Risk = tuple[float, bool]
"""The chance that it would fail, and whether it did."""


def fireworks(record: Record) -> int:
    return Outcome.model_validate(record.outcome).fireworks


def strict_score(record: Record) -> float:
    """The score under the rule that the last life, or a forfeit, loses everything."""
    return fireworks(record) / PERFECT if record.ending in ("perfect", "out_of_cards") else 0


def out_of_lives_rate(record: Record) -> bool:
    return record.ending == "out_of_lives"


def misplays(record: Record) -> int:
    return sum(seat.misplays for seat in Outcome.model_validate(record.outcome).seats)


def needed_discards(record: Record) -> int:
    """The discards that lowered the best score that could still be reached."""
    return sum(seat.needed_discards for seat in Outcome.model_validate(record.outcome).seats)


def plays_per_hint(record: Record) -> tuple[int, int]:
    outcome = Outcome.model_validate(record.outcome)
    return outcome.fireworks, sum(seat.hints for seat in outcome.seats)


METRICS = [
    Metric("fireworks", fireworks, summary="cards played, of 25"),
    Metric("strict_score", strict_score, summary="the score if the last life loses everything"),
    Metric("out_of_lives_rate", out_of_lives_rate, summary="games that ended with the last life"),
    Metric("misplays", misplays, summary="lives lost in a game"),
    Metric("needed_discards", needed_discards, summary="last copies of needed cards discarded in a game"),
    Metric("plays_per_hint", plays_per_hint, summary="cards played for each hint"),
]


def analyse(records: Iterable[Record], embed: Embed) -> Iterator[Table | Plot]:
    """Tables of each player's own moves, and the growth of the fireworks with each partner."""
    conduct: defaultdict[str, list[list[float]]] = defaultdict(list)
    plays: defaultdict[str, list[Risk]] = defaultdict(list)
    progress: defaultdict[str, defaultdict[str, list[tuple[int, ...]]]] = defaultdict(lambda: defaultdict(list))
    for record in records:
        outcome, players = Outcome.model_validate(record.outcome), record.players
        for player in dict.fromkeys(players):
            seats = [outcome.seats[seat] for seat, name in enumerate(players) if name == player]
            conduct[player].append(_mean(seats))
            partners = " + ".join(dict.fromkeys(name for name in players if name != player))
            progress[f"with {partners or 'itself'}"][player].append(outcome.progress)
        for seat, play in _plays(record):
            plays[players[seat]].append(play)
    yield Table(
        title="How each player spends its turns",
        caption="Its own moves in a game, on average. The boards' metrics are the whole team's.",
        columns=("Player", "Games", "Plays", "Misplays", "Hints", "Discards", "Needed discards"),
        rows=tuple(_row(player, games) for player, games in sorted(conduct.items())),
    )
    if plays:
        yield Table(
            title="The convention gap",
            caption="The chance that a player's plays would fail, by their hints and the cards in sight, less the "
            "share that did. Above 0, it gets more from hints than they say.",
            columns=("Player", "Plays", "Would fail", "Failed", "Convention gap"),
            rows=tuple(_gap(player, own) for player, own in sorted(plays.items())),
        )
    yield Plot(
        title="Fireworks by turn",
        caption="The mean number of cards played. A game that has ended keeps its last count.",
        figures={partners: _growth(players) for partners, players in sorted(progress.items())},
    )


def _mean(seats: Sequence[Conduct]) -> list[float]:
    """Of the seats that one player holds, so that a game with itself counts once."""
    kinds = "plays", "misplays", "hints", "discards", "needed_discards"
    return [fmean(getattr(seat, kind) for seat in seats) for kind in kinds]


def _row(player: str, games: Sequence[list[float]]) -> tuple[str | float, ...]:
    return player, len(games), *map(fmean, zip(*games, strict=True))


def _plays(record: Record) -> Iterator[tuple[int, Risk]]:
    """By seat. A record of an older format does not say how its moves were read, and gives none."""
    moves = [MOVES[move.read] for move in record.moves if move.line and move.read]
    for moment in moments(Deal.model_validate(record.instance), moves) if moves else ():
        if moment.turn.move.kind == "play":
            yield moment.turn.seat, (1 - moment.chance, moment.turn.failed)


def _gap(player: str, plays: Sequence[Risk]) -> tuple[str | float, ...]:
    would_fail, failed = map(fmean, zip(*plays, strict=True))
    return player, len(plays), would_fail, failed, would_fail - failed


def _growth(players: dict[str, list[tuple[int, ...]]]) -> dict[str, Any]:
    turns = range(1 + max(len(game) for games in players.values() for game in games))
    lines = [
        mean_line(player, {turn: [(0, *game)[min(turn, len(game))] for game in games] for turn in turns})
        for player, games in sorted(players.items())
    ]
    return {"data": lines, "layout": {"xaxis": {"title": {"text": "Turn"}}, "yaxis": {"title": {"text": "Cards"}}}}


ANALYSES = [Analysis(name="turns", analyse=analyse, summary="each player's moves, and fireworks by turn")]
