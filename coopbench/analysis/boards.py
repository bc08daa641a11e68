"""Scoring and ranking one board, and all of them together."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from statistics import fmean
from typing import Any, SupportsFloat

import numpy as np

from ..contracts.record import differences
from ..play.entrants import PEOPLE
from .cells import Cell, Layout
from .results import Board, Difference, Overall, OverallStanding, Standing, TeamScore
from .statistics import Contrast, Scores, by_instance, pooled_interval, ranks, score_interval
from .tally import Tally, TeamTally


class Ranking:
    """The numbers behind a board."""

    def __init__(self, tally: Tally, layout: Layout) -> None:
        self.tally, self.layout = tally, layout
        self.terms = tally.protocols[layout.protocol].brief
        self._teams = {name: _teams(cells.values()) for name, cells in layout.players.items()}
        self._all_teams = _teams(cell for cells in layout.players.values() for cell in cells.values())
        self._seats = {key: cell.seats for cells in layout.players.values() for key, cell in cells.items()}
        width = 1 + max(max(team.indices, default=0) for team in self._all_teams)
        self._matrix = {
            name: np.array([_means(cells[key].teams if key in cells else (), width) for key in self._seats])
            for name, cells in layout.players.items()
        }
        self.values = {name: by_instance(matrix) for name, matrix in self._matrix.items()}
        self.scores = {name: _clipped(values.mean()) for name, values in self.values.items() if len(values)}
        self._lacks = {name: lack for name in layout.players if (lack := self._lack(name))}
        self.order = sorted(layout.players, key=lambda name: (name in self._lacks, -self.scores.get(name, -1), name))
        self.ranks = ranks([name for name in self.order if name not in self._lacks], self.contrast)

    def contrast(self, one: str, other: str) -> Contrast | None:
        paired = by_instance(self._matrix[one] - self._matrix[other])
        return Contrast.of(paired) if len(paired) else None

    def board(self) -> Board:
        return Board(
            game=self.terms.game,
            protocol=self.layout.protocol,
            terms=self.terms,
            partners=self.layout.partners,
            role=self.layout.role,
            seated=self.layout.seated,
            players=tuple(map(self._standing, self.order)),
            teams=tuple(
                TeamScore(
                    players=team.players,
                    planned=team.planned,
                    finished=team.finished,
                    score=_score([team]),
                    metrics=self._metrics([team]),
                )
                for team in self._all_teams
            ),
            differences=() if self.layout.seated else tuple(self._differences()),
            notes=tuple(self._notes()),
        )

    def _lack(self, name: str) -> str | None:
        """Why a player has no rank. People cannot be called back, so episodes that they left cost nobody theirs."""
        teams, instances = self._teams[name], len(self.values[name])
        if missing := sum(team.planned - team.finished for team in teams if PEOPLE not in team.players):
            return f"{missing} of its episodes are unfinished"
        unplayed = [key for key, scores in zip(self._seats, self._matrix[name], strict=True) if np.isnan(scores).all()]
        if not instances or any(name != PEOPLE or self._seats[key] == 1 for key in unplayed):
            return "it has not played with every partner in every role"
        # Nobody can be separated from a player on so few instances, so ranking it would merge all the ranks.
        if instances < min(5, (most := max(map(len, self.values.values()))) / 4):
            return f"it has played {instances} instances, and others {most}; raise its --episodes"
        return None

    def _standing(self, name: str) -> Standing:
        teams, cells = self._teams[name], self.layout.players[name].values()
        alone = self.tally.teams.get((self.layout.protocol, (name,) * len(self.terms.roles)))
        alone = None if name == PEOPLE else alone
        self_play = _score([alone]) if alone else None
        cross_play = _mean(cell for cell in cells if alone not in cell.teams)
        roles = [role for role in dict.fromkeys(self.terms.roles) if any(role in cell.roles for cell in cells)]
        return Standing(
            name=name,
            kind=self.tally.kinds[name],
            rank=self.ranks.get(name),
            score=self.scores.get(name),
            interval=score_interval(self.values[name]) if name in self.scores else None,
            roles={role: _mean(cell for cell in cells if role in cell.roles) for role in roles},
            self_play=self_play,
            cross_play=cross_play,
            gap=None if self_play is None or cross_play is None else self_play - cross_play,
            metrics=self._metrics(teams),
            planned=sum(team.planned for team in teams),
            finished=sum(team.finished for team in teams),
            **_effort(_total(team.effort[name] for team in teams)),
        )

    def _metrics(self, teams: Sequence[TeamTally]) -> dict[str, float | None]:
        tops, bottoms = _total(team.numerators for team in teams), _total(team.denominators for team in teams)
        return self.tally.measurer.values(self.terms.game, tops, bottoms)

    def _differences(self) -> Iterator[Difference]:
        for one, other in combinations(self.order, 2):
            if found := self.contrast(one, other):
                yield Difference(
                    players=(one, other), difference=found.mean, interval=found.interval(), instances=found.instances
                )

    def _notes(self) -> Iterator[str]:
        first = next(each for each in self.tally.protocols.values() if each.game == self.terms.game)
        if first.id != self.layout.protocol:
            yield f"Not comparable with protocol {first.id}: here {differences(first.facts, self.terms.facts)}."
        if self.terms.source:
            yield f"The instances were imported ({self.terms.source}), not dealt from the seed."
        commands: dict[str, None] = {}
        for name in self.order:
            short = [team for team in self._teams[name] if team.finished < team.planned]
            missing = sum(team.planned - team.finished for team in short)
            if name not in self.ranks:
                yield f"{name} has no rank: {self._lacks[name]}."
                commands |= {command: None for team in short for command in team.commands}
            elif missing:
                yield f"{name}: {missing} episodes with people are unfinished, and count for nothing."
            if any(team.effort[name]["cut_off"] for team in self._teams[name]):
                yield f"{name} had replies cut off by the token limit; raise its max_tokens."
        for reason, count in _total(team.stops for team in self._all_teams).most_common(5):
            yield f"Unfinished ({count}): {reason}"
        yield from (f"To finish, run: {command}" for command in commands)


def overall(rankings: Sequence[Ranking]) -> Iterator[Overall]:
    """A table for each set of partners that several games share. A game brings its fullest board."""
    by_partners: defaultdict[tuple[str, ...], dict[str, Ranking]] = defaultdict(dict)
    for ranking in sorted(rankings, key=lambda ranking: -len(ranking.ranks)):
        if not ranking.layout.seated and not ranking.layout.role:
            by_partners[ranking.layout.partners].setdefault(ranking.terms.game, ranking)
    for partners, games in by_partners.items():
        if len(games) > 1 and (players := tuple(_overall_standings(dict(sorted(games.items()))))):
            protocols = {game: games[game].layout.protocol for game in sorted(games)}
            yield Overall(partners=partners, protocols=protocols, players=players)


def _overall_standings(games: dict[str, Ranking]) -> Iterator[OverallStanding]:
    def contrast(one: str, other: str) -> Contrast | None:
        parts = [found for ranking in games.values() if (found := ranking.contrast(one, other))]
        return Contrast.pooled(parts) if len(parts) == len(games) else None

    names = sorted(set.intersection(*(set(ranking.ranks) for ranking in games.values())))
    scores = {name: {game: ranking.scores[name] for game, ranking in games.items()} for name in names}
    for name, rank in ranks(sorted(names, key=lambda name: -fmean(scores[name].values())), contrast).items():
        own = list(scores[name].values())
        interval = pooled_interval(own, [score_interval(ranking.values[name]) for ranking in games.values()])
        yield OverallStanding(name=name, rank=rank, score=fmean(own), interval=interval, games=scores[name])


def _teams(cells: Iterable[Cell]) -> list[TeamTally]:
    return list(dict.fromkeys(team for cell in cells for team in cell.teams))


def _means(teams: Iterable[TeamTally], width: int = 0) -> Scores:
    """The teams' mean score on each instance, and NaN on those that none has played."""
    indices = np.concatenate([np.empty(0, np.int64), *(team.indices for team in teams)])
    scores = np.concatenate([np.empty(0), *(team.scores for team in teams)])
    counts = np.bincount(indices, minlength=width)
    return np.where(counts, np.bincount(indices, scores, width) / np.maximum(counts, 1), np.nan)


def _score(teams: Sequence[TeamTally]) -> float | None:
    return _clipped(np.nanmean(_means(teams))) if any(team.scores for team in teams) else None


def _mean(cells: Iterable[Cell]) -> float | None:
    scores = [score for cell in cells if (score := _score(cell.teams)) is not None]
    return _clipped(fmean(scores)) if scores else None


def _clipped(score: SupportsFloat) -> float:
    """Without the rounding errors that would make equal scores print differently."""
    return min(1.0, max(0.0, round(float(score), 12)))


def _total(sums: Iterable[Counter[str]]) -> Counter[str]:
    total: Counter[str] = Counter()
    for each in sums:
        total.update(each)  # unlike +, this keeps sums of zero and below
    return total


def _effort(effort: Counter[str]) -> dict[str, Any]:
    replies = effort["ok"] + effort["unreadable"] + effort["cut_off"]
    known = {
        name: effort[name] if replies and effort[f"with {name}"] == replies else None
        for name in ("input_tokens", "output_tokens", "cost")
    }
    return known | {
        "replies": replies,
        "forfeit_rate": effort["forfeits"] / effort["episodes"] if effort["episodes"] else None,
        "unreadable_rate": effort["unreadable"] / replies if replies else None,
        "cut_off_rate": effort["cut_off"] / replies if replies else None,
        "latency": effort["seconds"] / effort["with seconds"] if effort["with seconds"] else None,
    }
