"""Which teams each player's score on a board is made of."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..play.entrants import SELF
from ..play.teams import Contest, pairings
from .tally import Tally, TeamTally

Lineup = tuple[tuple[str, str], ...]
PLAYER = ""
"""Stands for whichever player is being scored."""


@dataclass(frozen=True)
class Cell:
    """One partner and one role. Its teams differ only in the order of seats that have the same role."""

    roles: frozenset[str]
    teams: tuple[TeamTally, ...]
    seats: int = 1
    """How many the player holds."""


Cells = dict[object, Cell]
"""Equal keys are the same task for different players."""


@dataclass(frozen=True)
class Layout:
    protocol: str
    partners: tuple[str, ...]
    role: str | None
    seated: bool
    players: dict[str, Cells]


def layouts(tally: Tally) -> Iterator[Layout]:
    """A board for each contest, and then for the teams that no contest has, so that none goes unseen."""
    for protocol, terms in tally.protocols.items():
        teams = [team for team in tally.teams.values() if team.protocol == protocol]
        contests = list(_contests(protocol, terms.roles, teams, tally.contests))
        yield from contests
        cells = (cell for layout in contests for own in layout.players.values() for cell in own.values())
        shown = {team for cell in cells for team in cell.teams}
        by_members: defaultdict[tuple[str, ...], list[TeamTally]] = defaultdict(list)
        for team in teams:
            if team not in shown:
                by_members[tuple(sorted(set(team.players)))].append(team)
        for members, rest in by_members.items():
            yield Layout(protocol, members, None, True, {name: _seated(terms.roles, name, rest) for name in members})


def _contests(
    protocol: str, roles: Sequence[str], teams: Sequence[TeamTally], contests: Sequence[Contest]
) -> Iterator[Layout]:
    by_lineup: defaultdict[Lineup, list[TeamTally]] = defaultdict(list)
    for team in teams:
        by_lineup[_lineup(roles, team.players)].append(team)
    entered: defaultdict[tuple[tuple[str, ...], str | None], set[str]] = defaultdict(set)
    for contest in contests:
        if contest.protocol == protocol:
            entered[contest.partners, contest.role].update(contest.players)

    names = sorted({name for team in teams for name in team.players})
    for (partners, role), asked in entered.items():
        cells = {name: dict(_cells(roles, name, partners, role, by_lineup)) for name in names}
        if needed := {key for name in asked & cells.keys() for key in cells[name]}:
            # A player that was run for another board joins this one too, if it has played all that this asks.
            players = {
                name: {key: cell for key, cell in own.items() if key in needed}
                for name, own in cells.items()
                if own and (name in asked or needed <= own.keys())
            }
            yield Layout(protocol, partners, role, False, players)


def _lineup(roles: Sequence[str], players: Sequence[str]) -> Lineup:
    return tuple(sorted(zip(roles, players, strict=True)))


def _cells(
    roles: Sequence[str],
    player: str,
    partners: Sequence[str],
    only: str | None,
    by_lineup: dict[Lineup, list[TeamTally]],
) -> Iterator[tuple[object, Cell]]:
    for partner in partners:
        for role, pattern in pairings(roles, PLAYER, partner, only):
            team = [player if name in (PLAYER, SELF) else name for name in pattern]
            if found := by_lineup.get(_lineup(roles, team)):
                yield _lineup(roles, pattern), Cell(frozenset([role]), tuple(found), pattern.count(PLAYER))


def _seated(roles: Sequence[str], player: str, teams: Sequence[TeamTally]) -> Cells:
    return {
        team.players: Cell(frozenset(role for role, name in _lineup(roles, team.players) if name == player), (team,))
        for team in teams
    }
