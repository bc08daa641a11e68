"""The paper's tables and figures."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import starmap
from statistics import fmean
from typing import Any

import numpy as np

from coopbench import Embed, Plot, Record, Table, mean_line

from . import trajectory
from .mirroring import Vectors, against_shuffled, distances
from .rules import Outcome

LAST_ROUNDS = 5
MOST_GAMES_DRAWN = 60
FEWEST_WORDS_DRAWN = 3
"""A game is drawn only if this many different words of it have vectors."""
LONG_GAME = 8
"""Games of at least this many rounds count as equally long."""
DECIMALS = 4


@dataclass(frozen=True)
class Game:
    """One episode: its id, its players by seat and its outcome. `vectors` is shared by all games."""

    name: str
    players: tuple[str, ...]
    outcome: Outcome
    first_round: int
    """The number of its first pair of words, which is 0 if they were dealt."""
    vectors: Mapping[str, Vectors]

    @property
    def won(self) -> bool:
        return self.outcome.ending == "matched"

    @property
    def said(self) -> list[str]:
        return [word for pair in self.outcome.words for word in pair]

    @property
    def label(self) -> str:
        return f"{' + '.join(self.players)}: {self.outcome.ending} in {self.outcome.rounds} ({self.name})"

    def path(self, seat: int) -> Vectors:
        """A seat's words as vectors. An unknown word is NaN, and drops out of every mean."""
        unknown = np.full_like(next(iter(self.vectors.values())), np.nan)
        rows = [self.vectors.get(pair[seat], unknown) for pair in self.outcome.words]
        return np.array(rows).reshape(-1, len(unknown))  # a game without words still needs two axes


def analyse(records: Iterable[Record], embed: Embed) -> Iterator[Table | Plot]:
    """Results by pair. If `embed` knows any of the words, also convergence, strategies and single games."""
    vectors: dict[str, Vectors] = {}
    games = []
    for record in records:
        first_round = 0 if record.instance.get("opening") else 1
        games.append(Game(record.id, record.players, Outcome.model_validate(record.outcome), first_round, vectors))
    words = [word for game in games for word in game.said]
    vectors.update(embed(words))  # in place, since the games hold this dictionary
    pairs: defaultdict[str, list[Game]] = defaultdict(list)
    for game in sorted(games, key=lambda game: sorted(game.players)):
        pairs[" + ".join(sorted(game.players))].append(game)
    yield _results(pairs)
    if vectors:
        yield from _convergence(pairs)
        yield from _strategies(games)
        yield from _single_games(games, vectors)


def _results(pairs: Mapping[str, list[Game]]) -> Table:
    rows = []
    for pair, games in pairs.items():
        rounds_to_win = [game.outcome.rounds for game in games if game.won]
        rows.append((pair, len(games), len(rounds_to_win) / len(games), _mean(rounds_to_win)))
    return Table(
        title="Results by pair",
        caption="Both seat orders pooled. Rounds are over won games only.",
        columns=("Pair", "Games", "Success", "Rounds to win"),
        rows=tuple(rows),
    )


def _convergence(pairs: Mapping[str, list[Game]]) -> Iterator[Table | Plot]:
    by_round, from_end = {}, {}
    for pair, games in pairs.items():
        gaps = [np.linalg.norm(game.path(0) - game.path(1), axis=1) for game in games]
        won = [gap for gap, game in zip(gaps, games, strict=True) if game.won]
        longest = max(len(gap) for gap in gaps)
        by_round[pair] = {games[0].first_round + index: _at(gaps, index) for index in range(longest)}
        if won:
            backwards = [gap[::-1] for gap in won]
            from_end[pair] = {-before: _at(backwards, before) for before in range(LAST_ROUNDS, -1, -1)}
    if from_end:
        rounds_before = range(LAST_ROUNDS, 0, -1)
        rows = []
        for pair, samples in from_end.items():
            cells = [_mean(samples[-before]) for before in rounds_before]
            rows.append((pair, *cells))
        yield Table(
            title="Convergence",
            caption="The distance between the two words, in the rounds before a match.",
            columns=("Pair", *(f"{before} before" for before in rounds_before)),
            rows=tuple(rows),
        )
    figures = {
        "By round, all games": _figure(starmap(mean_line, by_round.items()), "Round"),
        "Last rounds, won games": _figure(starmap(mean_line, from_end.items()), "Rounds to the match"),
    }
    yield Plot(title="Convergence", caption="The mean distance between the two players' words.", figures=figures)


def _at(gaps: Sequence[Vectors], index: int) -> list[float]:
    """The distances at one index, in the games that are long enough to have one between known words."""
    return [float(gap[index]) for gap in gaps if len(gap) > index and not np.isnan(gap[index])]


def _strategies(games: Sequence[Game]) -> Iterator[Table]:
    seats: defaultdict[str, list[tuple[Game, int]]] = defaultdict(list)
    for game in games:
        for seat, player in enumerate(game.players):
            seats[player].append((game, seat))
    paper, ours = [], []
    for player in sorted(seats):
        moves, seat_means = [], []
        for game, seat in seats[player]:
            mine, theirs = game.path(seat), game.path(1 - seat)
            moves.append(np.stack([mine[1:], theirs[:-1], mine[:-1]], axis=1))
            if game.won:
                to_previous, to_midpoint = (_mean(each) for each in distances(mine, theirs))
                if to_previous is not None and to_midpoint is not None:
                    seat_means.append((to_previous, to_midpoint))
        if seat_means:
            previous_mean, midpoint_mean = np.mean(seat_means, axis=0).tolist()
            previous_sd, midpoint_sd = np.std(seat_means, axis=0).tolist()
            paper.append((player, len(seat_means), previous_mean, previous_sd, midpoint_mean, midpoint_sd))
        found = against_shuffled(np.concatenate(moves))
        if found:
            ours.append((player, found.moves, found.partner, found.own, found.p, found.verdict))
    if paper:
        yield Table(
            title="Strategy, as in the paper",
            caption="The mean distance from a word to the partner's previous word, and to the midpoint of both, over "
            "seats in won games. The midpoint is nearer even for random words, so this cannot name a strategy.",
            columns=("Player", "Seats", "To previous", "SD", "To midpoint", "SD"),
            rows=tuple(paper),
        )
    if ours:
        yield Table(
            title="Strategy, against shuffled words",
            caption="The weights of the partner's last word and the player's own in the next word, over all games. "
            "p is the share of shuffles of the player's words that weigh the partner as much.",
            columns=("Player", "Moves", "Partner", "Own", "p", "Strategy"),
            rows=tuple(ours),
        )


def _single_games(games: Sequence[Game], vectors: dict[str, Vectors]) -> Iterator[Plot]:
    drawable = [game for game in games if len(vectors.keys() & game.said) >= FEWEST_WORDS_DRAWN]
    # Long games that were won come first, since they have the most to show.
    drawn = sorted(drawable[:MOST_GAMES_DRAWN], key=lambda game: (not game.won, -min(LONG_GAME, game.outcome.rounds)))
    if not drawn:
        return
    sample = f" Drawn for {len(drawn)} of {len(games)} games."
    trajectories = {}
    for game in drawn:
        figure = trajectory.figure(game.players, game.outcome.words, vectors, game.won, game.first_round)
        trajectories[game.label] = figure
    yield Plot(
        title="Trajectories",
        caption="One game's words on their first three principal components, each with its round." + sample,
        figures=trajectories,
    )
    yield Plot(
        title="Strategy in one game",
        caption="Each word's distance to the partner's previous word, and to the midpoint of both." + sample,
        figures={game.label: _both_distances(game) for game in drawn},
    )


def _both_distances(game: Game) -> dict[str, Any]:
    lines = []
    for seat, player in enumerate(game.players):
        both = distances(game.path(seat), game.path(1 - seat))
        for target, values in zip(("previous", "midpoint"), both, strict=True):
            rounds = [game.first_round + 1 + index for index in range(len(values))]
            known = [_mean([value]) for value in values]  # which rounds it, and turns NaN into None
            lines.append(
                {"name": f"{player} (P{seat + 1}) to {target}", "x": rounds, "y": known, "mode": "lines+markers"}
            )
    return _figure(lines, "Round")


def _figure(lines: Iterable[dict[str, Any]], across: str) -> dict[str, Any]:
    axes = {"xaxis": {"title": {"text": across}}, "yaxis": {"title": {"text": "Distance"}, "rangemode": "tozero"}}
    return {"data": list(lines), "layout": axes}


def _mean(values: Iterable[Any]) -> float | None:
    """The rounded mean of the values that are not NaN. None if there are none."""
    known = [float(value) for value in values if not np.isnan(value)]
    return round(fmean(known), DECIMALS) if known else None
