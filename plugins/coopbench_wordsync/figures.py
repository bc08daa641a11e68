"""The paper's tables and figures."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np

from coopbench import Embed, Plot, Record, Table

from . import trajectory
from .rules import Outcome
from .strategy import Vectors, against_shuffled, distances

LAST_ROUNDS = 5
MOST_GAMES_DRAWN = 200


@dataclass(frozen=True)
class Game:
    name: str
    players: tuple[str, ...]
    outcome: Outcome
    vectors: Mapping[str, Vectors]

    @property
    def won(self) -> bool:
        return self.outcome.ending == "matched"

    def path(self, seat: int) -> Vectors:
        """A seat's words as vectors. An unknown word is NaN, and drops out of every mean."""
        unknown = np.full_like(next(iter(self.vectors.values())), np.nan)
        return np.array([self.vectors.get(pair[seat], unknown) for pair in self.outcome.words]).reshape(
            -1, len(unknown)
        )


def analyse(records: Iterable[Record], embed: Embed) -> Iterator[Table | Plot]:
    vectors: dict[str, Vectors] = {}
    games = [Game(record.id, record.players, Outcome.model_validate(record.outcome), vectors) for record in records]
    vectors |= embed([word for game in games for pair in game.outcome.words for word in pair])
    pairs: defaultdict[str, list[Game]] = defaultdict(list)
    for game in sorted(games, key=lambda game: sorted(game.players)):
        pairs[" + ".join(sorted(game.players))].append(game)
    yield _results(pairs)
    if vectors:
        yield from _convergence(pairs)
        yield from _strategies(games)
        yield from _single_games(games, vectors)


def _results(pairs: Mapping[str, list[Game]]) -> Table:
    wins = {pair: [game.outcome.rounds for game in games if game.won] for pair, games in pairs.items()}
    return Table(
        title="Results by pair",
        caption="Both seat orders pooled. Rounds are over won games only.",
        columns=("Pair", "Games", "Success", "Rounds to win"),
        rows=tuple(
            (pair, len(games), len(wins[pair]) / len(games), _mean(wins[pair])) for pair, games in pairs.items()
        ),
    )


def _convergence(pairs: Mapping[str, list[Game]]) -> Iterator[Table | Plot]:
    by_round, from_end = {}, {}
    for pair, games in pairs.items():
        gaps = [np.linalg.norm(game.path(0) - game.path(1), axis=1) for game in games]
        won = [gap for gap, game in zip(gaps, games, strict=True) if game.won]
        by_round[pair] = {n + 1: _mean([gap[n] for gap in gaps if len(gap) > n]) for n in range(max(map(len, gaps)))}
        if won:
            from_end[pair] = {
                -n: _mean([gap[-1 - n] for gap in won if len(gap) > n]) for n in range(LAST_ROUNDS, -1, -1)
            }
    if from_end:
        yield Table(
            title="Convergence",
            caption="The distance between the two words, in the rounds before a match.",
            columns=("Pair", *(f"{n} before" for n in range(LAST_ROUNDS, 0, -1))),
            rows=tuple((pair, *list(means.values())[:-1]) for pair, means in from_end.items()),
        )
    figures = {
        "By round, all games": _lines(by_round, "Round"),
        "Last rounds, won games": _lines(from_end, "Rounds to the match"),
    }
    yield Plot(title="Convergence", caption="The mean distance between the two players' words.", figures=figures)


def _strategies(games: Sequence[Game]) -> Iterator[Table]:
    paper, ours = [], []
    for player in sorted({name for game in games for name in game.players}):
        seats = [(game, seat) for game in games for seat in (0, 1) if game.players[seat] == player]
        paths = [(game.won, game.path(seat), game.path(1 - seat)) for game, seat in seats]
        means = [[_mean(each) for each in distances(mine, theirs)] for won, mine, theirs in paths if won]
        if known := [each for each in means if None not in each]:
            mean, spread = np.mean(known, axis=0).tolist(), np.std(known, axis=0).tolist()  # type: ignore[arg-type]
            paper.append((player, len(known), mean[0], spread[0], mean[1], spread[1]))
        moves = np.concatenate([np.stack([mine[1:], theirs[:-1], mine[:-1]], axis=1) for _, mine, theirs in paths])
        if found := against_shuffled(moves):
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
    drawable = [
        game for game in games if len({word for pair in game.outcome.words for word in pair} & vectors.keys()) > 2
    ]
    # Long games that were won come first, since they have the most to show.
    drawn = sorted(drawable[:MOST_GAMES_DRAWN], key=lambda game: (not game.won, -min(8, game.outcome.rounds)))
    named = {
        f"{' + '.join(game.players)}: {game.outcome.ending} in {game.outcome.rounds} ({game.name})": game
        for game in drawn
    }
    sample = f" Drawn for {len(drawn)} of {len(games)} games."
    if named:
        yield Plot(
            title="Trajectories",
            caption="One game's words on their first three principal components. Drag to turn it." + sample,
            figures={
                name: trajectory.figure(g.players, list(g.outcome.words), vectors, g.won) for name, g in named.items()
            },
        )
        yield Plot(
            title="Strategy in one game",
            caption="Each word's distance to the partner's previous word, and to the midpoint of both." + sample,
            figures={name: _both_distances(game) for name, game in named.items()},
        )


def _both_distances(game: Game) -> dict[str, Any]:
    lines = {
        f"{player} (seat {seat}) to {goal}": {round: _mean([value]) for round, value in enumerate(values, 2)}
        for seat, player in enumerate(game.players)
        for goal, values in zip(("previous", "midpoint"), distances(game.path(seat), game.path(1 - seat)), strict=True)
    }
    return _lines(lines, "Round")


def _lines(lines: Mapping[str, Mapping[int, float | None]], across: str) -> dict[str, Any]:
    return {
        "data": [
            {"name": name, "x": list(points), "y": list(points.values()), "mode": "lines+markers"}
            for name, points in lines.items()
        ],
        "layout": {
            "xaxis": {"title": {"text": across}},
            "yaxis": {"title": {"text": "Distance"}, "rangemode": "tozero"},
        },
    }


def _mean(values: Iterable[Any]) -> float | None:
    known = [float(value) for value in values if not np.isnan(value)]
    return round(fmean(known), 4) if known else None
