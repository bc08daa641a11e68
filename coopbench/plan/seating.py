"""How a player and a partner fill a game's seats."""

from collections.abc import Iterator, Sequence

from ..format.manifest import Seatings


def seatings(
    roles: Sequence[str], player: str, partner: str, only: str | None = None, chosen: Seatings | None = None
) -> Iterator[tuple[str, tuple[str, ...]]]:
    """The player's role and the team, for each way in which two players fill the seats.

    `only` keeps those in which the player has that role. `chosen` are the game's own seatings, if it has any.
    """
    for held in chosen or usual_seatings(roles):
        role = roles[held[0]] if held else roles[0]
        if only in (None, role):
            yield role, tuple(player if seat in held else partner for seat in range(len(roles)))


def usual_seatings(roles: Sequence[str]) -> Seatings:
    """All the seats of each role in turn. Where there is only one role, the even seats and then the odd ones."""
    seats = range(len(roles))
    if len(set(roles)) == 1:
        return tuple(seats[::2]), tuple(seats[1::2])
    return tuple(tuple(seat for seat in seats if roles[seat] == role) for role in dict.fromkeys(roles))


def one_seat(team: tuple[str, ...], person: str) -> tuple[str, ...] | None:
    """The team with a person in one seat only, since two seats would show them what one may not know."""
    others = [name for name in team if name != person]
    if not others:
        return None
    first = team.index(person)
    return tuple(others[0] if name == person and seat != first else name for seat, name in enumerate(team))
