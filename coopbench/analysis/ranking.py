"""Scoring and ranking one board."""

from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import SupportsFloat

import numpy as np

from ..format.identity import PEOPLE
from ..play.references import RANDOM
from .boards import FEWEST_INSTANCES, Board, Reference, Standing, TeamScore, WithPartner
from .comparisons import Comparisons, Contrast, Paired
from .effort import Effort, Sums
from .pairings import Layout, teams_of
from .partial import shortfall
from .statistics import Scores, by_instance, score_interval
from .tally import Tally, TeamTally


class Ranking:
    """The numbers behind a board."""

    def __init__(self, tally: Tally, layout: Layout) -> None:
        self.tally, self.layout = tally, layout
        self.terms = tally.protocols[layout.protocol].brief
        self._teams = {name: teams_of(list(own.values())) for name, own in layout.players.items()}
        self._tasks = {task: pairing for own in layout.players.values() for task, pairing in own.items()}
        """Each of the board's tasks, with some player's pairing in it."""
        self.shortfall = shortfall(tally, layout)
        width = 1 + max(max(team.indices, default=0) for team in layout.teams())
        self._matrix = {name: self._tasks_by_instance(name, width) for name in layout.players}
        self.values = {name: by_instance(matrix) for name, matrix in self._matrix.items()}
        """For each player, one value an instance: the sample that its interval rests on."""
        self.scores = {name: _clipped(values.mean()) for name, values in self.values.items() if len(values)}
        self.lacks = {name: self._lack(name) for name in layout.players}
        """For each player, why it has no rank, or None."""
        self.order = sorted(layout.players, key=lambda name: (bool(self.lacks[name]), -self.scores.get(name, -1), name))
        ranked = [name for name in self.order if not self.lacks[name]]
        self._comparisons = Comparisons(() if layout.seated else self.order, ranked, self._contrast)
        self.ranks = self._comparisons.ranks

    def paired(self, one: str, other: str) -> Paired | None:
        """One player's score less another's, on the tasks and instances that both have played, if there are any."""
        differences = by_instance(self._matrix[one] - self._matrix[other])
        return Paired.of(differences) if len(differences) else None

    def _contrast(self, one: str, other: str) -> Contrast | None:
        paired = self.paired(one, other)
        return Contrast((paired,)) if paired else None

    def instances(self) -> list[int]:
        """The numbers of the instances that anyone has a score on."""
        played = {index for teams in self._teams.values() for team in teams for index in team.indices}
        return sorted(played - self.shortfall.left_out)

    def share_finished(self) -> str:
        """How many of its instances a partial board rests on, in words."""
        finished = len(self.instances())
        return f"{finished:,} of {finished + len(self.shortfall.left_out):,}"

    def board(self, references: Sequence[Reference], notes: Sequence[str]) -> Board:
        """The board, as it is published."""
        scores = {each.name: each.score for each in references} | self.scores
        return Board(
            game=self.terms.game,
            protocol=self.layout.protocol,
            terms=self.terms,
            partners=self.layout.partners,
            panel=self.layout.panel,
            role=self.layout.role,
            seated=self.layout.seated,
            partial=bool(self.shortfall.left_out),
            players=tuple(map(self._standing, self.order)),
            teams=tuple(map(self._team_score, self.layout.teams())),
            differences=self._comparisons.differences(),
            references=tuple(references),
            floor=scores.get(RANDOM),
            best_reference=max((each.score for each in references if each.name != RANDOM), default=None),
            notes=tuple(notes),
        )

    def _tasks_by_instance(self, name: str, width: int) -> Scores:
        own = self.layout.players[name]
        return np.array([self._means(own[task].teams if task in own else (), width) for task in self._tasks])

    def _means(self, teams: Iterable[TeamTally], width: int = 0) -> Scores:
        means = _means(teams, width)
        means[[index for index in self.shortfall.left_out if index < len(means)]] = np.nan
        return means

    def _mean(self, pairings: Iterable[Sequence[TeamTally]]) -> float | None:
        """Over some pairings' teams, each pairing weighing the same."""
        scores = [_score(self._means(teams)) for teams in pairings]
        known = [score for score in scores if score is not None]
        return _clipped(fmean(known)) if known else None

    def _lack(self, name: str) -> str | None:
        """Why a player has no rank, if it has none."""
        if not self._teams[name]:
            return "it has played only with itself, and a score is play with others"
        if name in self.shortfall.unranked:
            return f"{self.shortfall.unranked[name]} of its episodes are unfinished"
        instances = len(self.values[name])
        rows = zip(self._tasks.values(), self._matrix[name], strict=True)
        unplayed = [task for task, row in rows if np.isnan(row).all()]
        if name == PEOPLE:  # a person never holds two seats
            unplayed = [task for task in unplayed if task.seats == 1]
        else:
            unplayed = [task for task in unplayed if task.partner != name]
        if not instances or unplayed:
            return "it has not played with every partner in every role"
        # People spread over more instances than they each play, so they set no standard.
        most = max((len(values) for other, values in self.values.items() if other != PEOPLE), default=0)
        if instances < FEWEST_INSTANCES <= most:
            return (
                f"it has played {instances} instances, and a comparison needs {FEWEST_INSTANCES}; raise its --episodes"
            )
        return None

    def _standing(self, name: str) -> Standing:
        teams, pairings = self._teams[name], self.layout.players[name].values()
        copies = (name,) * len(self.terms.roles)
        alone = None if name == PEOPLE else self.tally.teams.get((self.layout.protocol, copies))
        self_play = self._mean([[alone]]) if alone else None
        cross_play = self._mean(pairing.teams for pairing in pairings if alone not in pairing.teams)
        forfeits = sum(team.partner_forfeits[name] for team in teams)
        episodes = sum(len(team.indices) for team in teams)
        paid_for = self.layout.teams_with(name)
        roles = [role for role in dict.fromkeys(self.terms.roles) if any(role in each.roles for each in pairings)]
        return Standing(
            name=name,
            kind=self.tally.kinds[name],
            model=self.tally.models[name],
            rank=self.ranks.get(name),
            score=self.scores.get(name),
            interval=score_interval(self.values[name]) if name in self.scores else None,
            roles={role: self._mean(each.teams for each in pairings if role in each.roles) for role in roles},
            partners=self._with_partners(name),
            self_play=self_play,
            cross_play=cross_play,
            gap=None if self_play is None or cross_play is None else self_play - cross_play,
            metrics=self._metrics(teams),
            planned=sum(team.planned for team in teams),
            finished=sum(team.finished for team in teams),
            **Effort.of(team.effort[name] for team in paid_for).figures(),
            partner_forfeit_rate=forfeits / episodes if episodes else None,
            partner_cost=self._partner_cost(teams),
        )

    def _partner_cost(self, teams: Sequence[TeamTally]) -> float | None:
        """A partner that has a row has its cost there."""
        efforts = (
            effort
            for team in teams
            for partner, effort in team.effort.items()
            if partner not in self.layout.players and self.tally.kinds[partner] == "model"
        )
        together = Effort.of(efforts)
        cost: float | None = together.figures()["cost"] if together.statuses else 0
        return cost

    def _with_partners(self, name: str) -> dict[str, WithPartner]:
        found = {}
        for partner in () if self.layout.seated else self.layout.partners:
            rows = [task.partner == partner for task in self._tasks.values()]
            values = by_instance(self._matrix[name][rows])
            if len(values):
                found[partner] = WithPartner(score=_clipped(values.mean()), interval=score_interval(values))
        return found

    def _team_score(self, team: TeamTally) -> TeamScore:
        return TeamScore(
            players=team.players,
            planned=team.planned,
            finished=team.finished,
            score=_score(_means([team])),
            metrics=self._metrics([team]),
        )

    def _metrics(self, teams: Sequence[TeamTally]) -> dict[str, float | None]:
        numerators = Sums.of(team.numerators for team in teams)
        denominators = Sums.of(team.denominators for team in teams)
        return self.tally.measurer.values(self.terms, numerators, denominators)


def _means(teams: Iterable[TeamTally], width: int = 0) -> Scores:
    """The mean over the teams on each instance, and NaN where none has played. A team counts once, however often."""
    teams = list(teams)
    width = max([width, *(1 + max(team.indices, default=0) for team in teams)])
    total, playing = np.zeros(width), np.zeros(width)
    for team in teams:
        counts = np.bincount(team.indices, minlength=width)
        total += np.bincount(team.indices, team.scores, width) / np.maximum(counts, 1)
        playing += counts > 0
    return np.where(playing, total / np.maximum(playing, 1), np.nan)


def _score(means: Scores) -> float | None:
    return None if np.isnan(means).all() else _clipped(np.nanmean(means))


def _clipped(score: SupportsFloat) -> float:
    """Without the rounding errors that would make equal scores print differently."""
    return min(1.0, max(0.0, round(float(score), 12)))
