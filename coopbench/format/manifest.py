"""run.json: what a folder is to hold."""

from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from typing import Any, Self

from pydantic import Field, JsonValue, model_validator

from . import Stored, Versioned
from .identity import SELF, PlayerIdentity, Protocol, episode_id, index_of, system_hash, team_id

FEWEST_INSTANCES = 6
"""Two players must share so many to be compared. Fewer show too little of how their scores spread."""
OTHER = "other"
"""The category of a game that names none."""


class Origin(Stored):
    """Hashes of where a model was first served from. Null is unknown."""

    weights: str | None = None
    address: str | None = None


class StoredPlayer(Stored):
    """A player, and what the folder has learnt of how it is called."""

    identity: PlayerIdentity
    system: str | None = Field(default=None, description="Its system prompt.")
    sent: dict[str, dict[str, JsonValue]] = Field(
        default={}, description="By game, the sampling settings that were really sent."
    )
    refused_temperatures: tuple[float, ...] = ()
    models: tuple[str, ...] = Field(default=(), description="The models that have answered, by their provider's names.")
    origin: Origin = Origin()
    options: dict[str, JsonValue] | None = Field(
        default=None,
        description="Its options now, if they have changed since its identity was made and no reply depends on that.",
    )
    names_endings: bool = Field(default=False, description="Whether its server has ever said how a reply ended.")

    @model_validator(mode="after")
    def _has_its_prompt(self) -> Self:
        if self.system is not None and system_hash(self.system) != self.identity.options.get("system"):
            raise ValueError(f"the system prompt of {self.identity.name} is not the one that it played with")
        return self

    @property
    def current(self) -> PlayerIdentity:
        """The identity that it would get in a new folder."""
        if self.options is None:
            return self.identity
        return PlayerIdentity(**self.identity.model_dump(exclude={"options"}), options=self.options)

    def changed(self, **changes: Any) -> "StoredPlayer":
        """A copy with other fields, whose `sent` has none of the temperatures that it refuses."""
        new = self.model_copy(update=changes)
        refused = {game: own for game, own in new.sent.items() if own.get("temperature") in new.refused_temperatures}
        sent = new.sent | {game: own | {"temperature": None} for game, own in refused.items()}
        return new.model_copy(update={"sent": sent})


class Team(Stored):
    """The episodes that one team is to play under one protocol."""

    protocol: str
    players: tuple[str, ...] = Field(description="Names, in seat order.")
    instances: int | tuple[int, ...] = Field(description="How many, from 0 on; or their numbers.")
    rollouts: dict[int, tuple[int, ...]] = Field(
        default={},
        exclude_if=lambda rollouts: not rollouts,
        description="By instance, the numbers of its tries. One that is not here has only try 0.",
    )
    command: str | None = Field(default=None, description="What plays them, once --out is added.")

    @property
    def key(self) -> "TeamKey":
        return self.protocol, self.players

    @property
    def is_alone(self) -> bool:
        """Whether it is one player with copies of itself."""
        return len(set(self.players)) == 1

    @property
    def indices(self) -> Sequence[int]:
        return range(self.instances) if isinstance(self.instances, int) else self.instances

    @cached_property
    def _index_set(self) -> Container[int]:
        return self.indices if isinstance(self.instances, int) else frozenset(self.instances)

    @property
    def size(self) -> int:
        return len(self.indices) + sum(len(tries) - 1 for tries in self.rollouts.values())

    def tries_at(self, index: int) -> tuple[int, ...]:
        """The rollouts of one of its instances."""
        return self.rollouts.get(index, (0,))

    def plans(self, episode: str) -> bool:
        """Whether the instance and the rollout in an episode's id are among its own."""
        index, rollout = index_of(episode), int(episode.partition(".")[2] or 0)
        return index in self._index_set and rollout in self.tries_at(index)

    def episodes(self) -> Iterator[tuple[int, int]]:
        return ((index, rollout) for index in self.indices for rollout in self.tries_at(index))

    def with_episodes(self, episodes: Iterable[tuple[int, int]]) -> "Team":
        by_instance = groupby(sorted(set(episodes)), itemgetter(0))
        tries = {index: tuple(rollout for _, rollout in own) for index, own in by_instance}
        rollouts = {index: own for index, own in tries.items() if own != (0,)}
        return Team(**self.model_dump(exclude={"instances", "rollouts"}), instances=tuple(tries), rollouts=rollouts)

    def joined(self, later: "Team") -> "Team":
        """The same team, planned twice."""
        if isinstance(self.instances, int) and isinstance(later.instances, int):
            return later if later.instances >= self.instances else self
        return later.with_episodes([*self.episodes(), *later.episodes()])


TeamKey = tuple[str, tuple[str, ...]]
"""A protocol's id, and the players' names in seat order."""


Seatings = tuple[tuple[int, ...], ...]


class Contest(Stored):
    """Players to be ranked by how they do with the same partners. Each contest asks for a board."""

    protocol: str
    players: tuple[str, ...]
    partners: tuple[str, ...] = Field(description='Names; "self" is each player with itself.')
    role: str | None = Field(default=None, description="The one role that the players take; null is all.")
    seatings: Seatings | None = Field(
        default=None, description="The seats that a player holds in each of its teams, if the game chooses them."
    )
    panel: bool | None = Field(
        default=False, description="Whether the partners are the game's panel. Null if an older format did not say."
    )
    in_turn: tuple[str, ...] = Field(
        default=(), description="The partners that take the instances in turn. Any other partner plays them all."
    )
    seats_in_turn: bool = Field(
        default=False,
        description="Whether the seatings take the instances in turn too, so that a player meets none from two seats.",
    )

    @property
    def lanes(self) -> int:
        """How many seatings take the instances in turn. Each has a round of them, with one for every partner."""
        return len(self.seatings) if self.seatings and self.seats_in_turn else 1

    def turn_of(self, partner: str, team: Sequence[str | None] = ()) -> slice:
        """Which of the instances, from 0 on, are played with a partner; or by one of the teams with it."""
        if partner not in self.in_turn:
            return slice(None)
        place, size = self.in_turn.index(partner), len(self.in_turn)
        held = {seat for seat, name in enumerate(team) if name != partner}
        for lane, seats in enumerate(self.seatings or ()):
            if self.seats_in_turn and held and held.issubset(seats):
                return slice(lane * size + place, None, self.lanes * size)
        return slice(place, None, size)

    def instances(self, count: int) -> list[int]:
        """The numbers of the instances with the partners in turn, when there are so many in each seating."""
        size = len(self.in_turn) or 1
        in_first_lane = (index // size * size * self.lanes + index % size for index in range(count))
        return sorted(index + lane * size for index in in_first_lane for lane in range(self.lanes))

    def deals(self, index: int, team: Sequence[str | None]) -> bool:
        """Whether an instance is for this team, whose player is none of the partners that take turns."""
        partner = next((name for name in self.in_turn if name in team), None)
        return partner is None or is_in_turn(index, self.turn_of(partner, team))


def is_in_turn(index: int, turn: slice) -> bool:
    """Whether an instance is among those of a `Contest.turn_of`."""
    return index in range(index + 1)[turn]


class ReferenceScores(Stored):
    """What one reference bot scores with the panel."""

    name: str
    summary: str
    role: str | None = Field(description="As in a contest.")
    seats_in_turn: bool = Field(default=False, description="As in a contest.")
    scores: dict[int, float] = Field(description="By instance.")
    failure: str | None = Field(default=None, description="What it raised, if it has no scores for that reason.")

    def is_for(self, contest: Contest) -> bool:
        """Whether it has played as the contest's players do."""
        return (self.role, self.seats_in_turn) == (contest.role, contest.seats_in_turn)


class About(Stored):
    """What a reader needs to know of a protocol's game, which may not be installed."""

    summary: str
    category: str = OTHER
    out_of: int = Field(default=1, description="The points that a score of 1 stands for.")
    has_adaptation: bool = Field(default=False, description="Whether nothing but adapting beats its baseline.")
    metrics: dict[str, str] = Field(description="The summary of each of the game's own metrics, by name.")
    kinds: dict[str, str] = Field(default={}, description="How each kind of drawn partner plays, by its name.")
    references: tuple[ReferenceScores, ...] = ()


class Edition(Stored):
    """What one edition of a shipped suite plays with the panels."""

    title: str
    instances: dict[str, int] = Field(description="How many, by protocol.")


class Manifest(Versioned):
    """The plan of a run."""

    versions: dict[str, str] = Field(default={}, description="The packages that last wrote to the folder.")
    players: dict[str, StoredPlayer] = {}
    contests: tuple[Contest, ...] = ()
    teams: tuple[Team, ...] = ()
    protocols: dict[str, Protocol] = {}
    about: dict[str, About] = Field(default={}, description="By protocol. Older formats have none.")
    editions: tuple[Edition, ...] = Field(default=(), description="Those of the shipped suites that were asked for.")
    finished: int | None = Field(
        default=None, description="How many episodes it held when a command last ended. Older formats do not say."
    )

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for key, protocol in self.protocols.items():
            if key != protocol.id:
                raise ValueError(f"the protocol {key} does not match its settings")
        named = [(team.protocol, team.players) for team in self.teams]
        named += [(contest.protocol, contest.players + contest.partners) for contest in self.contests]
        listed = {SELF, *self.players}
        for key, names in named:
            if key not in self.protocols or not listed.issuperset(names):
                raise ValueError("a team or contest names a protocol or player that is not listed")
        return self

    def identities(self, team: Team) -> list[PlayerIdentity]:
        return [self.players[name].identity for name in team.players]

    def system_prompts(self) -> dict[str, str]:
        """By the id of each player that has one."""
        return {player.identity.id: player.system for player in self.players.values() if player.system}

    def teams_by_id(self) -> dict[str, Team]:
        """The teams, by the id with which their episodes' ids start."""
        return {team_id(self.protocols[team.protocol], self.identities(team)): team for team in self.teams}

    def episode_id(self, team: Team, index: int, rollout: int = 0) -> str:
        return episode_id(self.protocols[team.protocol], index, self.identities(team), rollout)
