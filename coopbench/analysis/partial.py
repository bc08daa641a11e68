"""What counts of a player whose run has stopped. It depends on that player's episodes alone."""

import math
from collections.abc import Collection
from dataclasses import dataclass

from ..format.identity import PEOPLE
from .pairings import Pairing


@dataclass(frozen=True)
class Shortfall:
    """How far a player has got."""

    unfinished: int
    """Of its planned episodes."""
    finished_before: float
    """The number of its first unfinished instance. Later ones that have finished are the short ones, or its choice."""
    has_own_fault: bool
    """Whether an episode stopped for a fault of its own, so that those which finished may be the easy ones."""


def shortfall(pairings: Collection[Pairing]) -> Shortfall:
    """People cannot be called back, so episodes that they left cost nobody anything."""
    missing = {
        (team, index)
        for pairing in pairings
        for team in pairing.teams
        if PEOPLE not in team.players
        for index in pairing.counted(team, team.unfinished())
    }
    first = min((index for _, index in missing), default=math.inf)
    return Shortfall(len(missing), first, any(index in team.faulty for team, index in missing))
