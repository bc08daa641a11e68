"""Which teams each player's score on a board is made of."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..play.entrants import SELF
from ..play.teams import pairings
from .tally import Tally, TeamTally

Lineup = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Cell:
    """One partner and one role. Its teams differ only in the order of seats that have the same role."""

    roles: frozenset[str]
    teams: tuple[TeamTally, ...]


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
    for protocol in tally.protocols:
        roles = tally.protocols[protocol].roles
        teams = [team for team in tally.teams.values() if team.protocol == protocol]
        by_lineup: defaultdict[Lineup, list[TeamTally]] = defaultdict(list)
        for team in teams:
            by_lineup[_lineup(roles, team.players)].append(team)
        entered: defaultdict[tuple[tuple[str, ...], str | None], set[str]] = defaultdict(set)
        for contest in tally.contests:
            if contest.protocol == protocol:
                entered[contest.partners, contest.role].update(contest.players)

        shown: set[TeamTally] = set()
        names = sorted({name for team in teams for name in team.players})
        for (partners, role), asked in entered.items():
            cells = {name: dict(_cells(roles, name, partners, role, by_lineup)) for name in names}
            # A player that was run for another board joins this one too, if it has played all that this asks.
            needed = {key for name in asked & cells.keys() for key in cells[name]}
            players = {
                name: {key: cell for key, cell in own.items() if key in needed}
                for name, own in cells.items()
                if own and needed and (name in asked or needed <= own.keys())
            }
            shown.update(team for own in players.values() for cell in own.values() for team in cell.teams)
            if players:
                yield Layout(protocol, partners, role, False, players)

        by_members: defaultdict[tuple[str, ...], list[TeamTally]] = defaultdict(list)
        for team in teams:
            if team not in shown:
                by_members[tuple(sorted(set(team.players)))].append(team)
        for members, rest in by_members.items():
            yield Layout(protocol, members, None, True, {name: _seated(roles, name, rest) for name in members})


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
        for role, pattern in pairings(roles, "", partner, only):
            team = [player if name in ("", SELF) else name for name in pattern]
            if found := by_lineup.get(_lineup(roles, team)):
                yield _lineup(roles, pattern), Cell(frozenset([role]), tuple(found))


def _seated(roles: Sequence[str], player: str, teams: Sequence[TeamTally]) -> Cells:
    return {
        team.players: Cell(frozenset(role for role, name in _lineup(roles, team.players) if name == player), (team,))
        for team in teams
    }
