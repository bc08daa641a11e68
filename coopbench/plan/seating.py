"""How a player and a partner fill a game's seats."""

from collections.abc import Iterator, Sequence


def seatings(
    roles: Sequence[str], player: str, partner: str, only: str | None = None
) -> Iterator[tuple[str, tuple[str, ...]]]:
    """The player's role and the team, for each way in which two players fill the seats.

    Where all seats have one role, the two alternate, in both orders. Otherwise the player takes all the seats of
    each role in turn, or of the role `only`.
    """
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
