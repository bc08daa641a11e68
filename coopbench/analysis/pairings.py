"""Which teams each player's score on a board is made of."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..format.identity import SELF
from ..format.manifest import Contest
from ..plan.seating import seatings
from .tally import Tally, TeamTally

RolesHeld = tuple[tuple[str, str], ...]
"""Each seat's role and player, sorted. Teams that differ only in the order of like seats have the same."""
PLAYER = ""
"""Stands for whichever player is being scored."""


@dataclass(frozen=True)
class Pairing:
    """A player with one partner, in one role."""

    roles: frozenset[str]
    teams: tuple[TeamTally, ...]
    seats: int = 1
    """How many the player holds."""


Pairings = dict[object, Pairing]
"""Equal keys are the same task for different players."""


@dataclass(frozen=True)
class Layout:
    """A board before it is scored: who is on it, and with which pairings."""

    protocol: str
    partners: tuple[str, ...]
    role: str | None
    seated: bool
    players: dict[str, Pairings]

    def teams(self) -> list[TeamTally]:
        """The teams of all its players, each once."""
        return teams_of([pairing for own in self.players.values() for pairing in own.values()])


def teams_of(pairings: Sequence[Pairing]) -> list[TeamTally]:
    """The teams of some pairings, each once."""
    return list(dict.fromkeys(team for pairing in pairings for team in pairing.teams))


def layouts(tally: Tally) -> Iterator[Layout]:
    """A board for each contest, and then for the teams that no contest has, so that none goes unseen."""
    for protocol, terms in tally.protocols.items():
        teams = [team for team in tally.teams.values() if team.protocol == protocol]
        contests = [contest for contest in tally.contests if contest.protocol == protocol]
        shown: set[TeamTally] = set()
        for layout in _contest_layouts(protocol, terms.roles, teams, contests):
            shown.update(layout.teams())
            yield layout
        yield from _seated_layouts(protocol, terms.roles, [team for team in teams if team not in shown])


def _contest_layouts(
    protocol: str, roles: Sequence[str], teams: Sequence[TeamTally], contests: Sequence[Contest]
) -> Iterator[Layout]:
    played: defaultdict[RolesHeld, list[TeamTally]] = defaultdict(list)
    for team in teams:
        played[_roles_held(roles, team.players)].append(team)
    # Contests with the same partners and role share a board, whichever commands or folders they came from.
    entered: defaultdict[tuple[tuple[str, ...], str | None], set[str]] = defaultdict(set)
    for contest in contests:
        entered[contest.partners, contest.role].update(contest.players)

    names = sorted({name for team in teams for name in team.players})
    for (partners, role), asked in entered.items():
        pairings = {name: _pairings(roles, name, partners, role, played) for name in names}
        tasks = {task for name in names if name in asked for task in pairings[name]}
        if not tasks:
            continue
        players = {}
        for name, own in pairings.items():
            # A player that was run for another board joins this one too, if it has played all that this asks.
            if own and (name in asked or tasks <= own.keys()):
                players[name] = {task: pairing for task, pairing in own.items() if task in tasks}
        yield Layout(protocol, partners, role, False, players)


def _pairings(
    roles: Sequence[str],
    player: str,
    partners: Sequence[str],
    only: str | None,
    played: dict[RolesHeld, list[TeamTally]],
) -> Pairings:
    pairings: Pairings = {}
    for partner in partners:
        for role, pattern in seatings(roles, PLAYER, partner, only):
            team = [player if name in (PLAYER, SELF) else name for name in pattern]
            found = played.get(_roles_held(roles, team))
            if found:
                pairings[_roles_held(roles, pattern)] = Pairing(frozenset([role]), tuple(found), pattern.count(PLAYER))
    return pairings


def _seated_layouts(protocol: str, roles: Sequence[str], teams: Sequence[TeamTally]) -> Iterator[Layout]:
    """A board for each set of players, on which every team is a task of its own."""
    by_players: defaultdict[tuple[str, ...], list[TeamTally]] = defaultdict(list)
    for team in teams:
        by_players[tuple(sorted(set(team.players)))].append(team)
    for names, own in by_players.items():
        players: dict[str, Pairings] = {name: {} for name in names}
        for team in own:
            for name in names:
                held = frozenset(role for role, player in _roles_held(roles, team.players) if player == name)
                players[name][team.players] = Pairing(held, (team,))
        yield Layout(protocol, names, None, True, players)


def _roles_held(roles: Sequence[str], players: Sequence[str]) -> RolesHeld:
    return tuple(sorted(zip(roles, players, strict=True)))
