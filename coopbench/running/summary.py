"""What a run returns: how far each of its teams has got."""

from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..format.manifest import Team, TeamKey
from ..plan.plan import Plan
from ..play.estimate import Estimate, Estimator, total
from ..records.progress import Progress


@dataclass(frozen=True)
class TeamProgress:
    """How many episodes one team of a run has, and has finished."""

    game: str
    protocol: str
    players: tuple[str, ...]
    planned: int
    finished: int
    most_calls: int | None
    """The most model calls that its unfinished episodes can take; None if the game does not say."""
    estimate: Estimate | None = None
    """In a dry run, what they are likely to use; None if no bot can stand in for the models."""
    estimates: dict[str, Estimate | None] = field(default_factory=dict)
    """The same for each of its models, by name."""


@dataclass(frozen=True)
class Run:
    """What `run` planned and how far it got. It can stand for its folder, as in `leaderboard(run(...))`."""

    folder: Path
    teams: tuple[TeamProgress, ...]
    unfinished: dict[str, int] = field(default_factory=dict)
    """How many episodes were left, by reason."""
    spent: float = 0
    """US dollars that the folder has cost, with each call of unknown cost at its most."""
    unsaved: int = 0
    """The calls whose replies were lost, since the folder could not be written to."""

    @property
    def complete(self) -> bool:
        """Whether every planned episode has finished."""
        return all(team.finished == team.planned for team in self.teams)

    def __fspath__(self) -> str:
        return str(self.folder)


def count_by_team(plan: Plan, episodes: set[str]) -> Counter[TeamKey]:
    """How many of each team's planned episodes are among these ids."""
    if not episodes:
        return Counter()
    return Counter(job.team_key for job in plan.jobs() if job.id in episodes)


def summary(plan: Plan, path: Path, finished: Counter[TeamKey], estimator: Estimator | None = None) -> Run:
    """A plan's `Run`. With an `estimator`, its teams have estimates."""
    teams = []
    for key, team in plan.teams.items():
        game, planned = plan.dealers[team.protocol].game, team.size
        left = planned - finished[key]
        progress = TeamProgress(
            game.name, team.protocol, team.players, planned, finished[key], _most_calls(plan, team, left)
        )
        if estimator:
            estimates = estimator.by_player(team, left)
            progress = replace(progress, estimate=total(estimates.values()), estimates=estimates)
        teams.append(progress)
    return Run(path, tuple(teams))


def dry_summary(plan: Plan, path: Path, before: Progress) -> Run:
    """What a run would find in its folder, and what the rest would use."""
    finished = count_by_team(plan, before.finished | {record.id for record in plan.recorded.values()})
    planned = summary(plan, path, finished, Estimator(plan, before.history))
    return replace(planned, spent=sum(before.costs.totals(plan.players, warn=False)))


def _most_calls(plan: Plan, team: Team, episodes: int) -> int | None:
    dealer = plan.dealers[team.protocol]
    players = [plan.players[name] for name in team.players]
    seats = sum(1 for player in players if player.connection and player.identity.kind != "human")
    if not seats or not episodes:
        return 0
    if dealer.game.max_moves is None:
        return None
    return seats * episodes * dealer.game.max_moves(dealer.settings) * (1 + dealer.settings.retries)
