"""The report's part: how each player spends its turns, and how its fireworks grow."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean
from typing import Any

from coopbench import Analysis, Embed, Plot, Record, Table, mean_line

from .rules import Conduct, Outcome


def analyse(records: Iterable[Record], embed: Embed) -> Iterator[Table | Plot]:
    """A table of each player's own moves, and the growth of the fireworks with each partner."""
    conduct: defaultdict[str, list[Conduct]] = defaultdict(list)
    progress: defaultdict[str, defaultdict[str, list[tuple[int, ...]]]] = defaultdict(lambda: defaultdict(list))
    for record in records:
        outcome = Outcome.model_validate(record.outcome)
        for player, seat in zip(record.players, outcome.seats, strict=True):
            conduct[player].append(seat)
        partners = "itself" if len(set(record.players)) == 1 else " + ".join(dict.fromkeys(record.players[1:]))
        progress[f"with {partners}"][record.players[0]].append(outcome.progress)
    yield Table(
        title="How each player spends its turns",
        caption="Its own moves in a game, on average. The boards' metrics are the whole team's.",
        columns=("Player", "Games", "Plays", "Misplays", "Hints", "Discards", "Needed discards"),
        rows=tuple(_row(player, seats) for player, seats in sorted(conduct.items())),
    )
    yield Plot(
        title="Fireworks by turn",
        caption="The mean number of cards played. A game that has ended keeps its last count.",
        figures={partners: _growth(players) for partners, players in sorted(progress.items())},
    )


def _row(player: str, seats: Sequence[Conduct]) -> tuple[str | float, ...]:
    kinds = "plays", "misplays", "hints", "discards", "needed_discards"
    return player, len(seats), *(fmean(getattr(seat, kind) for seat in seats) for kind in kinds)


def _growth(players: dict[str, list[tuple[int, ...]]]) -> dict[str, Any]:
    turns = range(1 + max(len(game) for games in players.values() for game in games))
    lines = [
        mean_line(player, {turn: [(0, *game)[min(turn, len(game))] for game in games] for turn in turns})
        for player, games in sorted(players.items())
    ]
    return {"data": lines, "layout": {"xaxis": {"title": {"text": "Turn"}}, "yaxis": {"title": {"text": "Cards"}}}}


ANALYSES = [
    Analysis(name="turns", game="hanabi", analyse=analyse, summary="each player's moves, and fireworks by turn")
]
