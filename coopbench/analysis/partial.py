"""A board of a run that has stopped, which ranks its players on the instances that all of them have finished."""

import math
from dataclasses import dataclass

from ..format.identity import PEOPLE
from .pairings import Layout, teams_of
from .tally import Tally


@dataclass(frozen=True)
class Shortfall:
    """The instances that a board leaves out, and the players with unfinished episodes that it cannot rank even so."""

    left_out: frozenset[int]
    unranked: dict[str, int]
    """How many episodes each has unfinished."""


def shortfall(tally: Tally, layout: Layout) -> Shortfall:
    """A player that cannot be ranked takes no instance from the others.

    That is one whose episodes have faults of their own, since those that finished may be the easy or the short ones;
    and one that has done under half of what another model has, as after a spent quota.
    """
    missing: dict[str, set[int]] = {}
    whole: dict[str, set[int]] = {}
    unranked: dict[str, int] = {}
    for name, pairings in layout.players.items():
        # People cannot be called back, so episodes that they left cost nobody a rank.
        teams = [team for team in teams_of(pairings.values()) if PEOPLE not in team.players]
        missing[name] = set().union(*(team.unfinished() for team in teams))
        played: set[int] = set().union(*(team.indices for team in teams))
        # Those that finished while an earlier one was still under way are the short ones, which is no fair sample.
        cut = min((index for team in teams for index in team.under_way), default=math.inf)
        missing[name] |= {index for index in played if index > cut}
        whole[name] = played - missing[name]
        if missing[name]:
            unranked[name] = sum(team.missing for team in teams)
        if any(team.has_own_fault for team in teams):
            whole[name] = set()
    furthest = max((len(own) for name, own in whole.items() if tally.kinds[name] != "bot"), default=0)
    left_out: set[int] = set()
    for name in sorted(unranked, key=lambda name: -len(whole[name])):
        if whole[name] - left_out and 2 * len(whole[name]) >= furthest:
            left_out |= missing[name]
            del unranked[name]
    return Shortfall(frozenset(left_out), unranked)
