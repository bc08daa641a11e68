"""The plan: every episode of a run, checked before the first paid call. `planner.py` makes it."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from operator import itemgetter
from random import Random

from ..contracts.hooks import Reject, Validator
from ..engine.dealer import Dealer
from ..format.identity import PlayerIdentity, episode_id
from ..format.manifest import Contest, Edition, Team, TeamKey
from ..format.record import Record
from ..frozen import seed_of
from ..registry import Registry
from .players import PlannedPlayer

Instances = int | tuple[int, ...]
"""How many, from 0 on; or their numbers."""


@dataclass(frozen=True, slots=True)
class Job:
    """One episode to play. Seats held by the same player as in `recorded` repeat what it said there."""

    dealer: Dealer
    index: int
    team: tuple[PlayerIdentity, ...]
    recorded: Record | None = None
    rollout: int = 0
    learner: str | None = None
    """The player whose seeds differ from one rollout to another."""

    @property
    def id(self) -> str:
        return episode_id(self.dealer.protocol, self.index, self.team, self.rollout)

    @property
    def team_key(self) -> TeamKey:
        return self.dealer.protocol.id, tuple(player.name for player in self.team)


@dataclass(eq=False)
class Plan:
    """What one command asks a folder to hold. `command` is that command, if it can be typed."""

    registry: Registry
    command: str | None = None
    dealers: dict[str, Dealer] = field(default_factory=dict)
    validators: dict[str, tuple[Validator, Reject] | None] = field(default_factory=dict)
    """By protocol, like the dealers."""
    players: dict[str, PlannedPlayer] = field(default_factory=dict)
    contests: list[Contest] = field(default_factory=list)
    editions: list[Edition] = field(default_factory=list)
    teams: dict[TeamKey, Team] = field(default_factory=dict)
    recorded: dict[tuple[TeamKey, int], Record] = field(default_factory=dict)
    """By team and instance, the episode in which a player takes over a role."""

    def add_team(self, protocol: str, players: tuple[str, ...], instances: Instances) -> None:
        """Plan a team's episodes, besides any that it has."""
        team = Team(protocol=protocol, players=players, instances=instances, command=self.command)
        self.teams[team.key] = self.teams[team.key].joined(team) if team.key in self.teams else team

    def only(self, teams: Iterable[tuple[TeamKey, Instances]], joining: Iterable[PlannedPlayer] = ()) -> "Plan":
        """The same games, players and boards with just these episodes, for those who choose theirs as they go."""
        plan = replace(self, players=self.players | {each.identity.name: each for each in joining}, teams={})
        for (protocol, players), instances in teams:
            plan.add_team(protocol, players, instances)
        return plan

    def joined(self, other: "Plan") -> "Plan":
        """With the games, players and boards of another plan too."""
        contests = list(dict.fromkeys([*self.contests, *other.contests]))
        dealers, validators = self.dealers | other.dealers, self.validators | other.validators
        return replace(
            self, dealers=dealers, validators=validators, players=self.players | other.players, contests=contests
        )

    def deals(self, index: int, team: Sequence[str | None]) -> bool:
        """In a plan for one player and one game, whether an instance is for this team."""
        return all(contest.deals(index, team) for contest in self.contests)

    def jobs_at(self, protocol: str, index: int, rollout: int = 0) -> list[Job]:
        """In a plan for one player, a job for each of its teams that an instance is for, whether planned or not."""
        contests = [contest for contest in self.contests if contest.protocol == protocol]
        dealer = self.dealers[protocol]
        return [
            Job(dealer, index, self.identities(players), rollout=rollout, learner=contests[0].players[0])
            for key, players in self.teams
            if key == protocol and all(contest.deals(index, players) for contest in contests)
        ]

    def require_keys(self) -> None:
        """Raise `UsageError` for a player that could not be called."""
        for player in self.players.values():
            if player.connection:
                player.connection.require_key()

    def people(self, names: Sequence[str]) -> list[str]:
        return [name for name in dict.fromkeys(names) if self.players[name].identity.kind == "human"]

    def identities(self, players: Sequence[str]) -> tuple[PlayerIdentity, ...]:
        return tuple(self.players[name].identity for name in players)

    def jobs(self) -> Iterator[Job]:
        """All teams advance by equal shares of their instances, so a run that stops is a smaller one of the same."""
        by_share = heapq.merge(*map(self._jobs_of, self.teams.values()), key=itemgetter(0))
        return (job for _, job in by_share)

    def _jobs_of(self, team: Team) -> Iterator[tuple[float, Job]]:
        """Each with the share of the team's instances that come before it.

        Under a private seed the teams come in a secret order, or a player could count its way to its partner's kind.
        """
        dealer, identities = self.dealers[team.protocol], self.identities(team.players)
        size = team.size
        for place, (index, rollout) in enumerate(team.episodes()):
            delay = Random(seed_of(dealer.stream, team.protocol, index)).random() if dealer.protocol.is_private else 0
            yield (place + delay) / size, Job(dealer, index, identities, self.recorded.get((team.key, index)), rollout)
