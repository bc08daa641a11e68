"""Scoring and ranking one board."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from statistics import fmean
from typing import SupportsFloat

import numpy as np

from ..format.identity import PEOPLE, differences
from ..play.symptoms import ailment, is_another_model
from .boards import Board, Difference, Reference, Standing, TeamScore
from .effort import Effort, Sums
from .pairings import Layout, Pairing, teams_of
from .statistics import Contrast, Scores, by_instance, ranks, score_interval
from .tally import Tally, TeamTally

MOST_REASONS = 5


class Ranking:
    """The numbers behind a board."""

    def __init__(self, tally: Tally, layout: Layout) -> None:
        self.tally, self.layout = tally, layout
        self.terms = tally.protocols[layout.protocol].brief
        self._teams = {name: teams_of(list(own.values())) for name, own in layout.players.items()}
        self._tasks = {task: pairing for own in layout.players.values() for task, pairing in own.items()}
        """Each of the board's tasks, with some player's pairing in it."""
        width = 1 + max(max(team.indices, default=0) for team in layout.teams())
        self._matrix = {name: self._tasks_by_instance(name, width) for name in layout.players}
        self.values = {name: by_instance(matrix) for name, matrix in self._matrix.items()}
        """For each player, one value an instance: the sample that its interval rests on."""
        self.scores = {name: _clipped(values.mean()) for name, values in self.values.items() if len(values)}
        self._lacks = {name: self._lack(name) for name in layout.players}
        self.order = sorted(
            layout.players, key=lambda name: (bool(self._lacks[name]), -self.scores.get(name, -1), name)
        )
        self.ranks = ranks([name for name in self.order if not self._lacks[name]], self.contrast)

    def contrast(self, one: str, other: str) -> Contrast | None:
        """One player's score less another's, on the tasks and instances that both have played, if there are any."""
        paired = by_instance(self._matrix[one] - self._matrix[other])
        return Contrast.of(paired) if len(paired) else None

    def instances(self) -> list[int]:
        """The numbers of the instances that anyone has a score on."""
        return sorted({index for teams in self._teams.values() for team in teams for index in team.indices})

    def board(self, references: Sequence[Reference] = (), notes: Sequence[str] = ()) -> Board:
        """The board, as it is published."""
        return Board(
            game=self.terms.game,
            protocol=self.layout.protocol,
            terms=self.terms,
            partners=self.layout.partners,
            role=self.layout.role,
            seated=self.layout.seated,
            players=tuple(map(self._standing, self.order)),
            teams=tuple(map(self._team_score, self.layout.teams())),
            differences=() if self.layout.seated else tuple(self._differences()),
            references=tuple(references),
            notes=(*self._notes(), *notes),
        )

    def _tasks_by_instance(self, name: str, width: int) -> Scores:
        own = self.layout.players[name]
        return np.array([_means(own[task].teams if task in own else (), width) for task in self._tasks])

    def _lack(self, name: str) -> str | None:
        """Why a player has no rank, if it has none."""
        if not self._teams[name]:
            return "it has played only with itself, and a score is play with others"
        # People cannot be called back, so episodes that they left cost nobody a rank.
        missing = sum(team.planned - team.finished for team in self._teams[name] if PEOPLE not in team.players)
        if missing:
            return f"{missing} of its episodes are unfinished"
        instances = len(self.values[name])
        rows = zip(self._tasks.values(), self._matrix[name], strict=True)
        unplayed = [task for task, row in rows if np.isnan(row).all()]
        if name == PEOPLE:  # a person never holds two seats
            unplayed = [task for task in unplayed if task.seats == 1]
        else:
            unplayed = [task for task in unplayed if task.partner != name]
        if not instances or unplayed:
            return "it has not played with every partner in every role"
        # Nobody can be separated from a player on so few instances, so ranking it would merge all the ranks.
        most = max(map(len, self.values.values()))
        if instances < min(5, most / 4):
            return f"it has played {instances} instances, and others {most}; raise its --episodes"
        return None

    def _standing(self, name: str) -> Standing:
        teams, pairings = self._teams[name], self.layout.players[name].values()
        copies = (name,) * len(self.terms.roles)
        alone = None if name == PEOPLE else self.tally.teams.get((self.layout.protocol, copies))
        self_play = _score([alone]) if alone else None
        cross_play = _mean(pairing for pairing in pairings if alone not in pairing.teams)
        paid_for = self._all_teams(name)
        roles = [role for role in dict.fromkeys(self.terms.roles) if any(role in each.roles for each in pairings)]
        return Standing(
            name=name,
            kind=self.tally.kinds[name],
            rank=self.ranks.get(name),
            score=self.scores.get(name),
            interval=score_interval(self.values[name]) if name in self.scores else None,
            roles={role: _mean(pairing for pairing in pairings if role in pairing.roles) for role in roles},
            self_play=self_play,
            cross_play=cross_play,
            gap=None if self_play is None or cross_play is None else self_play - cross_play,
            metrics=self._metrics(teams),
            planned=sum(team.planned for team in teams),
            finished=sum(team.finished for team in teams),
            **Effort.of(team.effort[name] for team in paid_for).figures(),
        )

    def _all_teams(self, name: str) -> list[TeamTally]:
        """The teams of its score, and its self-play."""
        return teams_of([*self.layout.players[name].values(), *self.layout.beside.get(name, {}).values()])

    def _team_score(self, team: TeamTally) -> TeamScore:
        return TeamScore(
            players=team.players,
            planned=team.planned,
            finished=team.finished,
            score=_score([team]),
            metrics=self._metrics([team]),
        )

    def _metrics(self, teams: Sequence[TeamTally]) -> dict[str, float | None]:
        numerators = Sums.of(team.numerators for team in teams)
        denominators = Sums.of(team.denominators for team in teams)
        return self.tally.measurer.values(self.terms, numerators, denominators)

    def _differences(self) -> Iterator[Difference]:
        for one, other in combinations(self.order, 2):
            found = self.contrast(one, other)
            if found:
                yield Difference(
                    players=(one, other), difference=found.mean, interval=found.interval(), instances=found.instances
                )

    def _notes(self) -> Iterator[str]:
        first = next(each for each in self.tally.protocols.values() if each.game == self.terms.game)
        if first.id != self.layout.protocol:
            yield f"Not comparable with protocol {first.id}: here {differences(first.facts, self.terms.facts)}."
        if self.terms.source:
            yield f"The instances were imported ({self.terms.source}), not dealt from the seed."
        partners = [name for name in self.order if name in self.layout.partners and name in self.layout.beside]
        partners = [name for name in partners if name in self.scores]
        if partners and len(partners) < len(self.order):
            yield (
                f"{', '.join(partners)}: a partner's own score leaves out its play with itself, so it is a mean over "
                "other partners than the rest have."
            )
        commands: dict[str, None] = {}
        for name in self.order:
            short = [team for team in self._all_teams(name) if team.finished < team.planned]
            missing = sum(team.planned - team.finished for team in short)
            if name not in self.ranks:
                yield f"{name} has no rank: {self._lacks[name]}."
                commands |= {command: None for team in short for command in team.commands}
            elif any(PEOPLE not in team.players for team in short):
                yield f"{name}: {missing} episodes with itself are unfinished, so Self and Gap are not final."
                commands |= {command: None for team in short for command in team.commands}
            elif missing:
                yield f"{name}: {missing} episodes with people are unfinished, and count for nothing."
            yield from _notes_on_replies(name, Effort.of(team.effort[name] for team in self._all_teams(name)))
        stops = sum((team.stops for team in self.layout.teams()), Counter[str]())
        for reason, count in stops.most_common(MOST_REASONS):
            yield f"Unfinished ({count}): {reason}"
        yield from (f"To finish, run: {command}" for command in commands)


def _notes_on_replies(name: str, effort: Effort) -> Iterator[str]:
    cause = ailment(effort.statuses)
    if cause:
        yield f"{name}: {cause}."
    elif effort.statuses["cut_off"]:
        yield f"{name} had replies cut off by the token limit; raise its max_tokens."
    if any(is_another_model(model, [min(effort.models)]) for model in effort.models):
        counts = ", ".join(f"{model} ({count})" for model, count in effort.models.most_common())
        yield f"{name} mixes the replies of several models: {counts}."


def _means(teams: Iterable[TeamTally], width: int = 0) -> Scores:
    """The teams' mean score on each instance, and NaN on those that none has played."""
    indices = np.concatenate([np.empty(0, np.int64), *(team.indices for team in teams)])
    scores = np.concatenate([np.empty(0), *(team.scores for team in teams)])
    counts = np.bincount(indices, minlength=width)
    return np.where(counts, np.bincount(indices, scores, width) / np.maximum(counts, 1), np.nan)


def _score(teams: Sequence[TeamTally]) -> float | None:
    return _clipped(np.nanmean(_means(teams))) if any(team.scores for team in teams) else None


def _mean(pairings: Iterable[Pairing]) -> float | None:
    scores = [_score(pairing.teams) for pairing in pairings]
    known = [score for score in scores if score is not None]
    return _clipped(fmean(known)) if known else None


def _clipped(score: SupportsFloat) -> float:
    """Without the rounding errors that would make equal scores print differently."""
    return min(1.0, max(0.0, round(float(score), 12)))
