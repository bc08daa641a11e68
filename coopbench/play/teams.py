"""Who plays with whom, and on which instances."""

from collections.abc import Iterator, Sequence

from pydantic import Field

from ..contracts.record import Stored


class Team(Stored):
    """The episodes that one team is to play under one protocol."""

    protocol: str
    players: tuple[str, ...] = Field(description="Names, in seat order.")
    instances: int | tuple[int, ...] = Field(description="How many, from 0 on; or their numbers.")
    command: str | None = Field(default=None, description="What plays them, once --out is added.")

    @property
    def indices(self) -> Sequence[int]:
        return range(self.instances) if isinstance(self.instances, int) else self.instances

    def joined(self, later: "Team") -> "Team":
        """The same team, planned twice."""
        if isinstance(self.instances, int) and isinstance(later.instances, int):
            return later if later.instances >= self.instances else self
        return later.model_copy(update={"instances": tuple(sorted({*self.indices, *later.indices}))})


class Contest(Stored):
    """Players to be ranked by how they do with the same partners. Each contest asks for a board."""

    protocol: str
    players: tuple[str, ...]
    partners: tuple[str, ...] = Field(description='Names; "self" is each player with itself.')
    role: str | None = Field(default=None, description="The one role that the players take; null is all.")


def pairings(
    roles: Sequence[str], player: str, partner: str, only: str | None = None
) -> Iterator[tuple[str, tuple[str, ...]]]:
    """The player's role and the team, for each way in which two players fill the seats."""
    if len(set(roles)) == 1:
        for pair in (player, partner), (partner, player):
            yield roles[0], tuple(pair[seat % 2] for seat in range(len(roles)))
    else:
        for role in [only] if only else dict.fromkeys(roles):
            yield role, tuple(player if held == role else partner for held in roles)


def one_seat(team: tuple[str, ...], person: str) -> tuple[str, ...] | None:
    """The team with a person in one seat only, since two seats would show them what one may not know."""
    others = [name for name in team if name != person]
    if not others:
        return None
    first = team.index(person)
    return tuple(others[0] if name == person and seat != first else name for seat, name in enumerate(team))
