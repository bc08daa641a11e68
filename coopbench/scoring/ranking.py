"""Scoring and ranking one board."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from statistics import fmean
from typing import Any, SupportsFloat

import numpy as np
from numpy.typing import NDArray

from ..engine.bots import ADAPTIVE, BASELINE, RANDOM
from ..format.identity import CLIENT, DRAWN, PEOPLE
from ..format.manifest import FEWEST_INSTANCES, About, Edition
from ..models.faults import ailment
from ..plan.players import PANEL
from .boards import Board, Interval, Standing, TeamScore, WithPartner
from .comparisons import UNDECIDED, Comparisons, Contrast, adaptation, explained, gain, over_baseline, paired
from .intervals import Sample, Scores, by_instance, raised, score_interval
from .layouts import Layout, Pairing, out_of_turn, shortfall, teams_of
from .metrics import Effort, Marks, Sums
from .references import References
from .tally import Tally, TeamTally


class Ranking:
    """The numbers behind a board."""

    def __init__(self, tally: Tally, layout: Layout) -> None:
        self.tally, self.layout = tally, layout
        self.terms = tally.protocols[layout.protocol].brief
        self._about = tally.about.get(layout.protocol) or About(summary="", metrics={})
        self.has_adaptation = self._about.has_adaptation and layout.panel and not self.terms.control
        self._teams = {name: teams_of(own.values()) for name, own in layout.players.items()}
        self._tasks = {task: pairing for own in layout.players.values() for task, pairing in own.items()}
        """Each of the board's tasks, with some player's pairing in it."""
        self._shortfalls = {name: shortfall(own.values()) for name, own in layout.players.items()}
        self._cuts = {name: self._cut(name) for name in layout.players}
        """For each player, the number of the first instance that does not count."""
        width = 1 + max(max([0, *team.indices, *team.refused]) for team in layout.teams())
        self._matrix = {name: self._tasks_by_instance(name, width, refused=0) for name in layout.players}
        self._at_best = {name: self._tasks_by_instance(name, width, refused=1) for name in layout.players}
        """The first counts each episode that a provider has refused as lost, so that nobody gains by losing one."""
        self.values = {name: by_instance(matrix) for name, matrix in self._matrix.items()}
        """For each player, one value an instance: the sample that its interval rests on."""
        self.scores = {name: _clipped(values.mean()) for name, values in self.values.items() if len(values)}
        self.lacks = {name: self._lack(name) for name in layout.players}
        """For each player, why it has no rank, or None."""
        self.order = sorted(layout.players, key=lambda name: (bool(self.lacks[name]), -self.scores.get(name, -1), name))
        ranked = [name for name in self.order if not self.lacks[name]]
        self._comparisons = Comparisons(() if layout.seated else self.order, ranked, [self.paired])
        self.ranks = self._comparisons.ranks
        self.lacks |= dict.fromkeys(self._comparisons.undecided, UNDECIDED)
        self.order.sort(key=lambda name: name not in self.ranks)
        self.partial = [name for name in self.order if self._cuts[name] < math.inf]
        """The players whose scores are on only their first instances."""
        self._told = Ranking(tally, layout.told) if layout.told else None

    def paired(self, one: str, other: str) -> Sample | None:
        """One player's score less another's, on the instances that both have played, if there are any."""
        first, second = self._matrix[one], self._matrix[other]
        shared = np.flatnonzero(~np.isnan(first).all(axis=0) & ~np.isnan(second).all(axis=0))
        differences = by_instance(first[:, shared]) - by_instance(second[:, shared])
        if not len(differences):
            return None
        sample = paired(differences, self.scores[one], self.scores[other])
        return replace(sample, below=self.slack(other, shared), above=self.slack(one, shared))

    def slack(self, name: str, instances: NDArray[np.intp] | slice = slice(None)) -> float:
        """How much higher a player's score on some instances would be, had it won its refused episodes."""
        gains = by_instance((self._at_best[name] - self._matrix[name])[:, instances])
        return float(gains.mean()) if len(gains) else 0

    def refused(self, name: str) -> list[str]:
        return sorted(self._shortfalls[name].refused.values())

    def gain_when_told(self, name: str) -> Sample | None:
        return gain(self._told.unrefused(name), self.unrefused(name)) if self._told else None

    def unrefused(self, name: str) -> Scores | None:
        """`whole_instances`, without those in which a provider refused an episode."""
        whole = self.whole_instances(name)
        if whole is not None:
            whole[[index for _, index in self._shortfalls[name].refused]] = np.nan
        return whole

    def whole_instances(self, name: str) -> Scores | None:
        """A player's score on each instance, and NaN where it lacks a task. None if it is not on the board."""
        if name not in self._matrix:
            return None
        matrix = self._matrix[name]
        has_one_task_each = self.layout.contest and self.layout.contest.seats_in_turn
        whole: Scores = np.fmax.reduce(matrix) if has_one_task_each else matrix.mean(axis=0)
        return whole

    def instances(self, *names: str) -> list[int]:
        """The numbers of the instances that any of these players has a score on."""
        is_scored = ~np.isnan(np.array([self._matrix[name] for name in names])).all(axis=(0, 1))
        return [int(index) for index in np.flatnonzero(is_scored)]

    @cached_property
    def references(self) -> References:
        """What known bots score in its players' place."""
        return References(self.tally, self.layout, map(self.instances, self.order))

    def over_baseline(self, name: str) -> Sample | None:
        """A player's score less the baseline's, on the player's own instances."""
        sample = gain(self.whole_instances(name), self.references.by_instance(BASELINE, self.instances(name)))
        return sample and replace(sample, above=self.slack(name))

    def adaptation(self, name: str) -> dict[str, Any]:
        """A `Row`'s Adaptation, on the player's own instances."""
        own = self.whole_instances(name)
        if own is None or not self.has_adaptation:
            return {}
        baseline, adaptive = (self.references.by_instance(each, self.instances(name)) for each in (BASELINE, ADAPTIVE))
        return adaptation(own, baseline, adaptive, self.slack(name))

    def most_instances(self) -> int:
        """The most that a player has a score on. People spread over more than they each play, and set no standard."""
        return max((len(values) for name, values in self.values.items() if name != PEOPLE), default=0)

    def edition(self) -> Edition | None:
        """That of the suite whose very instances a panel board has, if there is one."""
        if not self.layout.panel or self.layout.role:
            return None
        planned = {index for own in self.layout.players.values() for each in own.values() for index in _planned(each)}
        fitting = (each for each in self.tally.editions if each.instances.get(self.layout.protocol) == len(planned))
        return next(fitting, None) if planned == set(range(len(planned))) else None

    def share_finished(self, name: str, names_game: bool) -> str:
        """How many of its instances a partial score rests on, in words."""
        planned = {index for pairing in self.layout.players[name].values() for index in _planned(pairing)}
        return f"{len(self.values[name]):,} of {len(planned):,} instances" + f" in {self.terms.game}" * names_game

    def board(self, notes: Sequence[str]) -> Board:
        references = [each for each in self.references.on(self.instances(*self.order)) if each.name not in self.scores]
        scores, edition = {each.name: each.score for each in references} | self.scores, self.edition()
        return Board(
            game=self.terms.game,
            summary=self._about.summary,
            category=self._about.category,
            out_of=self._about.out_of,
            protocol=self.layout.protocol,
            terms=self.terms,
            partners=self.layout.partners,
            panel=self.layout.panel,
            kinds=self._kinds(),
            suite=edition.title if edition else None,
            role=self.layout.role,
            seated=self.layout.seated,
            partial=bool(self.partial),
            players=tuple(map(self._standing, self.order)),
            teams=tuple(map(self._team_score, self.layout.teams())),
            differences=self._comparisons.differences(),
            references=tuple(references),
            floor=scores.get(RANDOM),
            best_reference=max((each.score for each in references if each.name != RANDOM), default=None),
            notes=tuple(notes),
        )

    def _kinds(self) -> dict[str, str]:
        described, kinds = self._about.kinds, {}
        for name in self.layout.partners:
            if name.startswith(DRAWN) and self.tally.player_kinds[name] == "model":
                kinds[name] = f"is played by {self.tally.models[name]}"
            elif name.partition("#")[0] in described:
                kinds[name] = described[name.partition("#")[0]]
        return kinds

    def _cut(self, name: str) -> float:
        """A player that cannot be ranked anyway keeps a score on all that it has finished.

        A server's client is one, since it chooses where to stop.
        """
        own = self._shortfalls[name]
        if own.has_own_fault or self.tally.models[name].startswith(CLIENT) or not own.finished_before:
            return math.inf
        return own.finished_before

    def _tasks_by_instance(self, name: str, width: int, refused: float) -> Scores:
        own, rows = self.layout.players[name], np.full((len(self._tasks), width), np.nan)
        for row, task in enumerate(self._tasks):
            if task in own:
                rows[row] = self._counted_means(name, own[task], width, refused)
        return rows

    def _counted_means(self, name: str, pairing: Pairing, width: int = 0, refused: float = 0) -> Scores:
        """Without the instances that a partial score leaves out, and with this score for each refused episode."""
        means = _means(pairing, width, dict.fromkeys(self._shortfalls[name].refused, refused))
        return np.where(np.arange(len(means)) < self._cuts[name], means, np.nan)

    def _mean(self, name: str, pairings: Iterable[Pairing]) -> float | None:
        """Each pairing weighs the same."""
        scores = [_score(self._counted_means(name, pairing)) for pairing in pairings]
        known = [score for score in scores if score is not None]
        return _clipped(fmean(known)) if known else None

    def _lack(self, name: str) -> str | None:
        """Why a player has no rank, if it has none."""
        if not self._teams[name]:
            return "it has played only with itself, and a score is play with others"
        instances, unfinished = len(self.values[name]), self._shortfalls[name].unfinished
        furthest = max(
            (len(self.values[each]) for each in self.values if self.tally.player_kinds[each] == "model"), default=0
        )
        if unfinished and self._cuts[name] == math.inf:
            return f"{unfinished} of its episodes are unfinished"
        if unfinished and 2 * instances < furthest:
            return f"{unfinished} of its episodes are unfinished, so it has under half of another model's instances"
        if cause := ailment(Effort.of(team.effort[name] for team in self._teams[name]).statuses):
            return cause  # its score says nothing of how it cooperates
        rows = zip(self._tasks.values(), self._matrix[name], strict=True)
        unplayed = [task for task, row in rows if np.isnan(row).all()]
        if name == PEOPLE:  # a person never holds two seats
            unplayed = [task for task in unplayed if task.seats == 1]
        else:
            unplayed = [task for task in unplayed if task.partner != name]
        if not instances or unplayed:
            return "it has not played with every partner in every role"
        if instances < FEWEST_INSTANCES <= self.most_instances():
            return (
                f"it has played {instances} instances, and a comparison needs {FEWEST_INSTANCES}; raise its --episodes"
            )
        return None

    def _standing(self, name: str) -> Standing:
        teams, pairings = self._teams[name], self.layout.players[name].values()
        alone = self._team_of_copies(name)
        interval = raised(score_interval(self.values[name]), self.slack(name)) if name in self.scores else None
        figures = explained([self.alone(name)], [self.gain_when_told(name)], self.scores.get(name), interval)
        self_play = figures.get("self_play")
        cross_play = self._mean(name, (each for each in pairings if each.turns or alone not in each.teams))
        planned, finished = _counts(pairings)
        forfeits = sum(team.effort[name].forfeits for team in teams)
        partner_forfeits = sum(team.partner_forfeits[name] for team in teams)
        episodes = sum(len(team.indices) for team in teams)
        efforts = [self._counted_effort(name, team) for team in teams]
        own = Effort.of(each[name] for each in efforts)
        every_team = [*self.layout.teams_with(name), *self.layout.briefed_teams(name)]
        paid = Effort.of(team.effort[name] for team in every_team).cost
        roles = [role for role in dict.fromkeys(self.terms.roles) if any(role in each.roles for each in pairings)]
        return Standing(
            name=name,
            kind=self.tally.player_kinds[name],
            model=self.tally.models[name],
            rank=self.ranks.get(name),
            worst_rank=self._comparisons.worst_ranks.get(name),
            score=self.scores.get(name),
            interval=interval,
            roles={role: self._mean(name, (each for each in pairings if role in each.roles)) for role in roles},
            partners=self._with_partners(name),
            **figures,
            **over_baseline([self.over_baseline(name)]),
            **self.adaptation(name),
            reference_scores={each.name: each.score for each in self.references.on(self.instances(name))},
            cross_play=cross_play,
            gap=None if self_play is None or cross_play is None else self_play - cross_play,
            gap_interval=self._gap_interval(name),
            metrics=self._metrics(teams),
            marks=Marks.of(team.marks[name] for team in teams).rates(),
            baseline_marks=self.references.baseline_marks(self.instances(name)),
            planned=planned,
            finished=finished,
            refused=tuple(self.refused(name)),
            **own.figures(),
            other_cost=None if paid is None else max(0, paid - (own.cost or 0)),
            forfeit_rate=forfeits / episodes if episodes else None,
            partner_forfeit_rate=partner_forfeits / episodes if episodes else None,
            partner_cost=self._partner_cost(efforts),
        )

    def _team_of_copies(self, name: str) -> TeamTally | None:
        copies = (name,) * len(self.terms.roles)
        return None if name == PEOPLE else self.tally.teams.get((self.layout.protocol, copies))

    def alone(self, name: str) -> Scores:
        """Its scores with itself. An anchor meets itself in its turn, and those few instances do not count."""
        alone = self._team_of_copies(name)
        contest = self.layout.contest
        is_anchor = contest and name in contest.in_turn
        if alone is None or (contest and is_anchor and not out_of_turn(alone.indices, contest.turn_of(name))):
            return np.empty(0)
        means = self._counted_means(name, Pairing(frozenset(), (alone,)))
        return means[~np.isnan(means)]

    def _gap_interval(self, name: str) -> Interval | None:
        team, alone, others = self._team_of_copies(name), self.alone(name), self.values[name]
        if not (team and len(alone) == len(others) > 0 and sorted(set(team.indices)) == self.instances(name)):
            return None
        sample = paired(alone - others, float(alone.mean()), self.scores[name])
        return Contrast((replace(sample, below=self.slack(name)),)).interval() if self.layout.beside else None

    def _counted_effort(self, name: str, team: TeamTally) -> Mapping[str, Effort]:
        """By player, that in the episodes of a team which are part of one player's score."""
        pairings = (each for each in self.layout.players[name].values() if team in each.teams)
        counted = {index for each in pairings for index in each.counted(team, team.indices) if index < self._cuts[name]}
        if counted.issuperset(team.indices):
            return team.effort
        efforts = {player: Effort() for player in team.players}
        for record in self.tally.records(team.place(at) for at, index in enumerate(team.indices) if index in counted):
            for player, effort in efforts.items():
                effort.add_episode(move for move in record.moves if team.players[move.seat] == player)
        return efforts

    def _partner_cost(self, efforts: Iterable[Mapping[str, Effort]]) -> float | None:
        """A partner that has a row has its cost there."""
        together = Effort.of(
            effort
            for by_player in efforts
            for partner, effort in by_player.items()
            if partner not in self.layout.players and self.tally.player_kinds[partner] == "model"
        )
        return together.cost if together.statuses else 0

    def _with_partners(self, name: str) -> dict[str, WithPartner]:
        found, contest = {}, self.layout.contest
        if contest is None:
            return {}
        for partner in self.layout.partners:
            rows = [task.partner == (PANEL if partner in contest.in_turn else partner) for task in self._tasks.values()]
            values = by_instance(self._matrix[name][rows][:, contest.turn_of(partner)])
            if len(values):
                at_best = by_instance(self._at_best[name][rows][:, contest.turn_of(partner)])
                interval = raised(score_interval(values), float(at_best.mean() - values.mean()))
                found[partner] = WithPartner(score=_clipped(values.mean()), interval=interval)
        return found

    def _team_score(self, team: TeamTally) -> TeamScore:
        return TeamScore(
            players=team.players,
            planned=team.planned,
            finished=team.finished,
            score=_score(_means(Pairing(frozenset(), (team,)), 0, {})),
            metrics=self._metrics([team]),
        )

    def _metrics(self, teams: Sequence[TeamTally]) -> dict[str, float | None]:
        numerators = sum((team.numerators for team in teams), Sums())
        denominators = sum((team.denominators for team in teams), Sums())
        return self.tally.measurer.values(self.terms, numerators, denominators)


def _means(pairing: Pairing, width: int, stand_ins: Mapping[tuple[TeamTally, int], float]) -> Scores:
    """The mean over the teams on each instance, and NaN where none has played. A team counts once, however often.

    `stand_ins` are scores for episodes that have none, by team and instance.
    """
    width = max([width, *(1 + max([0, *team.indices, *team.refused]) for team in pairing.teams)])
    total, playing = np.zeros(width), np.zeros(width)
    for team in pairing.teams:
        left_out = team.spoilt if pairing.is_peoples else []
        further = {index: score for (owner, index), score in stand_ins.items() if owner is team}
        indices = np.append(np.delete(team.indices, left_out), np.array(list(further), dtype=int))
        scores = np.append(np.delete(team.scores, left_out), list(further.values()))
        counts, turn = np.bincount(indices, minlength=width), pairing.turns.get(team, slice(None))
        total[turn] += (np.bincount(indices, scores, width) / np.maximum(counts, 1))[turn]
        playing[turn] += counts[turn] > 0
    return np.where(playing, total / np.maximum(playing, 1), np.nan)


def _planned(pairing: Pairing) -> Iterator[int]:
    for team in pairing.teams:
        yield from pairing.counted(team, team.planned_indices())


def _counts(pairings: Collection[Pairing]) -> tuple[int, int]:
    """The episodes planned and finished, but for those that a team has played for another board."""
    planned = finished = 0
    for team in teams_of(pairings):
        indices = team.planned_indices()
        elsewhere = indices.difference(*(each.counted(team, indices) for each in pairings if team in each.teams))
        planned += team.planned - len(elsewhere)
        finished += team.finished - len(elsewhere.intersection(team.indices))
    return planned, finished


def _score(means: Scores) -> float | None:
    return None if np.isnan(means).all() else _clipped(np.nanmean(means))


def _clipped(score: SupportsFloat) -> float:
    """Without the rounding errors that would make equal scores print differently."""
    return min(1.0, max(0.0, round(float(score), 12)))
