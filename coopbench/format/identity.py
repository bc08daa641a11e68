"""What identifies a protocol, a player, a team and an episode. Stored ids depend on every detail here."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import Literal

from pydantic import Field, JsonValue

from ..errors import unknown
from ..frozen import digest
from . import Stored

PlayerKind = Literal["model", "bot", "human"]
Split = Literal["test", "train"]
Control = Literal["told", "watched", "decoy"]
"""What the player's prompts also hold: its partner's habits; or, in format 3, a game of that partner or of another."""
LONGEST_LIST = 20
SELF = "self"
"""As a partner: each player with a copy of itself."""
PEOPLE = "people"
"""The one name under which all people appear on a board."""
DRAWN = "panel/"
"""Before a kind's name: the partner of that kind that is drawn for each instance."""
CLIENT = "openenv/"
"""Before a name: the model of a player that comes to a server for its episodes."""
_TRANSPORT = ("service_tier", "stream", "stream_options", "keep_alive", "headers", "extra_headers")


class Protocol(Stored):
    """All that makes two scores comparable."""

    game: str
    version: int
    roles: tuple[str, ...] = Field(min_length=1, description="The role of each seat.")
    settings: dict[str, JsonValue]
    seed: int
    source: str | None = Field(default=None, description="The data set that the instances were imported from.")
    split: Split = Field(default="test", description="Runs use test. The instances for training are others.")
    control: Control | None = Field(
        default=None,
        exclude_if=lambda control: control is None,
        description="The same instances and partners, but the player is briefed.",
    )

    @property
    def versioned(self) -> str:
        return f"{self.game}@{self.version}"

    @property
    def is_private(self) -> bool:
        """Whether the seed was set, and so may be a secret."""
        return self.seed != 0

    @cached_property
    def brief(self) -> "Protocol":
        """The same protocol, with each long list replaced by its length and hash."""
        settings = dict(self.settings)
        for key, value in self.settings.items():
            if isinstance(value, list) and len(value) > LONGEST_LIST:
                settings[key] = f"{len(value)} entries, hash {digest(value)}"
        return Protocol(**self.model_dump(exclude={"settings"}), settings=settings)

    @cached_property
    def id(self) -> str:
        """A hash of all the fields, the same for the protocol and its `brief`."""
        # Format 1 had no split, and its ids must hold.
        return digest(self.brief.model_dump(exclude={"split"} if self.split == "test" else None))

    def under(self, control: Control | None) -> "Protocol":
        """The same with another control, or with none."""
        return Protocol(**self.model_dump(exclude={"control"}), control=control)

    @cached_property
    def facts(self) -> dict[str, JsonValue]:
        """What two protocols of one game can differ in."""
        source = {"source": self.source} if self.source else {}
        split = {"split": self.split} if self.split != "test" else {}
        control = {"control": self.control} if self.control else {}
        return {"version": self.version, "seed": self.seed, **source, **split, **control, **self.brief.settings}


class PlayerIdentity(Stored):
    """Who a player is: all that can change its replies."""

    name: str
    kind: PlayerKind
    model: str
    revision: str | None = None
    options: dict[str, JsonValue] = {}

    @cached_property
    def facts(self) -> dict[str, JsonValue]:
        """What two players of one name can differ in."""
        return {"model": self.revision or self.model, **self.options}

    @cached_property
    def id(self) -> str:
        """A hash of the name and the facts."""
        return digest([self.name, self.facts])


def bot_identity(model: str, name: str | None = None) -> PlayerIdentity:
    """That of `bot/NAME` or `panel/KIND`, perhaps under another name."""
    return PlayerIdentity(name=name or model, kind="bot", model=model)


def system_hash(text: str) -> str:
    """What stands for a system prompt among a player's options. The text itself is stored once, in run.json."""
    return f"hash {digest(text)}"


def without_transport(options: Mapping[str, JsonValue]) -> dict[str, JsonValue]:
    """A player's options without the `extra` fields that say only how a reply travels and is billed."""
    kept = dict(options)
    extra = kept.get("extra")
    if isinstance(extra, dict):
        kept["extra"] = {name: value for name, value in extra.items() if name not in _TRANSPORT}
        if not kept["extra"]:
            del kept["extra"]
    return kept


def team_id(protocol: Protocol, team: Sequence[PlayerIdentity]) -> str:
    """A hash of the protocol and of the players in seat order."""
    return digest([protocol.id, [player.id for player in team]])


def episode_id(protocol: Protocol, index: int, team: Sequence[PlayerIdentity], rollout: int = 0) -> str:
    """The team's id, a hyphen, and the number of the instance. A further try at it adds a dot and its own number."""
    first = f"{team_id(protocol, team)}-{index}"
    return f"{first}.{rollout}" if rollout else first


def team_of(episode: str) -> str:
    return episode.partition("-")[0]


def index_of(episode: str) -> int:
    return int(episode.partition("-")[2].partition(".")[0])


def names_game(name: str | None, protocol: Protocol) -> bool:
    """Whether `name` covers the protocol's game: None covers all games, `GAME` all its versions, `GAME@N` one."""
    return name in (None, protocol.game, protocol.versioned)


def require_game(name: str, protocols: Collection[Protocol]) -> None:
    """Raise `UsageError` unless `name` covers the game of one of the protocols."""
    if not any(names_game(name, each) for each in protocols):
        raise unknown("game", name, {each.versioned if "@" in name else each.game for each in protocols})


def differences(old: Mapping[str, JsonValue], new: Mapping[str, JsonValue]) -> str:
    """Say in words how two sets of facts differ."""
    changed = [key for key in {**old, **new} if old.get(key) != new.get(key)]
    return "; ".join(f"{key} is {new.get(key, 'unset')}, not {old.get(key, 'unset')}" for key in changed)
