"""The team's figures on the board; and for the report, whether a player fails in giving clues or in following them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean
from typing import Any

from coopbench import Analysis, Embed, Metric, Plot, Record, Table, mean_line

from .key import Turn, found_in
from .rules import LOST_BY_A_GUESS, Outcome


def agents_found(record: Record) -> int:
    return len(found_in(Outcome.model_validate(record.outcome).turns))


def loss_rate(record: Record) -> bool:
    return record.ending in LOST_BY_A_GUESS


def agents_per_clue(record: Record) -> tuple[int, int]:
    turns = clued_turns(record)
    return len(found_in(turns)), len(turns)


def miss_rate(record: Record) -> tuple[int, int]:
    turns = clued_turns(record)
    return sum(turn.miss is not None for turn in turns), len(turns)


def clued_turns(record: Record) -> list[Turn]:
    """The turns before the last guesses."""
    return [turn for turn in Outcome.model_validate(record.outcome).turns if turn.clue]


METRICS = [
    Metric("agents_found", agents_found, summary="agents found, of 15"),
    Metric("win_rate", lambda record: record.ending == "won", summary="games in which every agent was found"),
    Metric("loss_rate", loss_rate, summary="games lost to an assassin, or to a miss without a clue"),
    Metric("agents_per_clue", agents_per_clue, summary="agents found for each clue"),
    Metric("miss_rate", miss_rate, summary="clues whose turn ended in a miss"),
]


def analyse(records: Iterable[Record], embed: Embed) -> Iterator[Table | Plot]:
    """Each player as the giver of clues and as the guesser, and the agents that its games find turn by turn."""
    given: defaultdict[str, list[Turn]] = defaultdict(list)
    guessed: defaultdict[str, list[Turn]] = defaultdict(list)
    games: defaultdict[str, defaultdict[str, list[list[Turn]]]] = defaultdict(lambda: defaultdict(list))
    for record in records:
        turns = clued_turns(record)
        for turn in turns:
            given[record.players[1 - turn.guesser]].append(turn)
            guessed[record.players[turn.guesser]].append(turn)
        for player, partner in dict.fromkeys([record.players, record.players[::-1]]):
            games["with itself" if partner == player else f"with {partner}"][player].append(turns)
    for title, turns_by_player in ("Giving clues", given), ("Guessing", guessed):
        yield Table(
            title=title,
            caption="The turns in which the player had this part. The boards' metrics are the whole team's.",
            columns=("Player", "Clues", "Mean number", "Agents a clue", "Ended in a miss"),
            rows=tuple(_row(player, turns) for player, turns in sorted(turns_by_player.items())),
        )
    yield Plot(
        title="Agents by turn",
        caption="The mean number of agents found. A game that has ended keeps its last count.",
        figures={partner: _growth(players) for partner, players in sorted(games.items())},
    )


def _row(player: str, turns: Sequence[Turn]) -> tuple[str | float, ...]:
    numbers, found = fmean(turn.number for turn in turns), fmean(len(turn.found) for turn in turns)
    return player, len(turns), numbers, found, fmean(turn.miss is not None for turn in turns)


def _growth(players: dict[str, list[list[Turn]]]) -> dict[str, Any]:
    numbers = range(1 + max(len(game) for games in players.values() for game in games))
    lines = [
        mean_line(player, {number: [len(found_in(game[:number])) for game in games] for number in numbers})
        for player, games in sorted(players.items())
    ]
    return {"data": lines, "layout": {"xaxis": {"title": {"text": "Turn"}}, "yaxis": {"title": {"text": "Agents"}}}}


ANALYSES = [Analysis(name="clues", analyse=analyse, summary="each player as giver of clues and as guesser")]
