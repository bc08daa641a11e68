"""Which boards there are, and which teams and instances each player's score on one is made of."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ..engine.dealer import seatings
from ..format.identity import PEOPLE, SELF
from ..format.manifest import Contest, is_in_turn
from ..plan.players import PANEL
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
    partner: str | None = None
    """None for a team that was seated by hand. The kinds that take the instances in turn are one partner, `PANEL`."""
    turns: Mapping[TeamTally, slice] = field(default_factory=dict)
    """For the team with each such kind, the instances that count. It may have played others for another board."""
    is_peoples: bool = False

    def counted(self, team: TeamTally, indices: Iterable[int]) -> set[int]:
        """Those of a team's instances that count here."""
        return {index for index in indices if team not in self.turns or is_in_turn(index, self.turns[team])}


Pairings = dict[object, Pairing]
"""Equal keys are the same task for different players."""


@dataclass(frozen=True)
class Layout:
    """A board before it is scored: who is on it, and with which pairings."""

    protocol: str
    partners: tuple[str, ...]
    role: str | None
    players: dict[str, Pairings]
    """The pairings that each player's score is made of."""
    beside: dict[str, Pairings] = field(default_factory=dict)
    """Each player's pairings with itself, which are shown but not scored."""
    panel: bool = False
    """Whether the partners are the game's panel."""
    contest: Contest | None = None
    """What it sets every player. Teams that were seated by hand have none."""
    told: "Layout | None" = None
    """Of a panel board, the same tasks with a briefing. They have no board of their own."""

    @property
    def seated(self) -> bool:
        return self.contest is None

    def teams(self) -> list[TeamTally]:
        everyones = [*self.players.values(), *self.beside.values()]
        return teams_of(pairing for own in everyones for pairing in own.values())

    def every_team(self) -> list[TeamTally]:
        return [*self.teams(), *(self.told.teams() if self.told else ())]

    def briefed_teams(self, name: str) -> list[TeamTally]:
        return self.told.teams_with(name) if self.told and name in self.told.players else []

    def teams_with(self, name: str) -> list[TeamTally]:
        return teams_of([*self.players[name].values(), *self.beside.get(name, {}).values()])


def teams_of(pairings: Iterable[Pairing]) -> list[TeamTally]:
    return list(dict.fromkeys(team for pairing in pairings for team in pairing.teams))


def layouts(tally: Tally) -> Iterator[Layout]:
    """A board for each contest, and then for the teams that no contest has, so that none goes unseen."""
    every = list(_every_layout(tally))
    told = {
        each.contest.model_copy(update={"protocol": tally.protocols[each.protocol].under(None).id}): each
        for each in every
        if each.contest and tally.protocols[each.protocol].control == "told"
    }
    folded = {told[each.contest].contest for each in every if each.contest and each.contest in told}
    for layout in every:
        if layout.contest not in folded:
            yield replace(layout, told=told.get(layout.contest)) if layout.contest else layout


def _every_layout(tally: Tally) -> Iterator[Layout]:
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
    # Contests that set the same tasks share a board, whichever commands or folders they came from.
    entered: defaultdict[Contest, set[str]] = defaultdict(set)
    with_panel: set[Contest] = set()
    for contest in contests:
        others = tuple(partner for partner in contest.partners if partner != SELF)
        shared = contest.model_copy(update={"players": (), "partners": others or (SELF,), "panel": None})
        entered[shared].update(contest.players)
        if contest.panel:
            with_panel.add(shared)

    names = sorted({name for team in teams for name in team.players})
    for contest, asked in entered.items():
        pairings = {name: _pairings(roles, name, contest, played) for name in names}
        tasks = {task for name in names if name in asked for task in pairings[name]}
        if not tasks:
            continue
        # A player that was run for another board joins this one too, if it has played all that this asks.
        joining = [name for name, own in pairings.items() if tasks <= own.keys() and _has_every_kind(own, contest)]
        on_board = [name for name, own in pairings.items() if own and (name in asked or name in joining)]
        players = {name: {task: pairings[name][task] for task in pairings[name] if task in tasks} for name in on_board}
        with_others = {name: _with_others(name, own) for name, own in players.items()}
        beside = {}
        if any(with_others.values()) and contest.partners != (SELF,):
            alone = Contest(protocol=protocol, players=(), partners=(SELF,))
            players = with_others
            beside = {name: _pairings(roles, name, alone, played) for name in on_board if name != PEOPLE}
        partners = (*contest.in_turn, *(name for name in contest.partners if name not in contest.in_turn))
        yield Layout(protocol, partners, contest.role, players, beside, panel=contest in with_panel, contest=contest)


def _has_every_kind(pairings: Pairings, contest: Contest) -> bool:
    turns = [pairing.turns.values() for pairing in pairings.values() if pairing.partner == PANEL]
    return all(len({turn.start % len(contest.in_turn) for turn in own}) == len(contest.in_turn) for own in turns)


def _with_others(name: str, pairings: Pairings) -> Pairings:
    """Copies of one model can agree on a code that nobody else knows, so only play with others is a score.

    But everyone meets the whole panel, even a bot that is one of it.
    """
    if name == PEOPLE:  # they share a name, but are not copies
        return pairings
    return {task: each for task, each in pairings.items() if each.turns or set(each.teams[0].players) != {name}}


def _pairings(
    roles: Sequence[str], player: str, contest: Contest, played: dict[RolesHeld, list[TeamTally]]
) -> Pairings:
    def teams_with(partner: str, pattern: Sequence[str]) -> list[TeamTally]:
        team = [player if name == PLAYER or partner == SELF else partner for name in pattern]
        return played.get(_roles_held(roles, team), [])

    def turn_of(kind: str, team: TeamTally, pattern: Sequence[str]) -> slice:
        """Where the seats have one role, a pattern stands for several seatings."""
        seated = [PLAYER if name == PLAYER else kind for name in pattern] if len(set(roles)) > 1 else team.players
        return contest.turn_of(kind, seated)

    pairings: Pairings = {}
    for partner in dict.fromkeys(PANEL if name in contest.in_turn else name for name in contest.partners):
        for role, pattern in seatings(roles, PLAYER, partner, contest.role, contest.seatings):
            kinds = contest.in_turn if partner == PANEL else ()
            turns = {team: turn_of(kind, team, pattern) for kind in kinds for team in teams_with(kind, pattern)}
            turns = _balanced(turns)
            teams = tuple(turns or teams_with(partner, pattern))
            if teams:
                pairings[_roles_held(roles, pattern)] = Pairing(
                    frozenset([role]), teams, pattern.count(PLAYER), partner, turns, is_peoples=player == PEOPLE
                )
    return pairings


def _balanced(turns: dict[TeamTally, slice]) -> dict[TeamTally, slice]:
    """Further play with one kind, for another board, must not give that kind more weight on this one."""
    planned = {team: team.planned_indices() for team in turns}
    if not any(out_of_turn(planned[team], turn) for team, turn in turns.items()):
        return turns
    last = min(max(own, default=0) for own in planned.values())
    return {team: slice(turn.start, last + turn.step, turn.step) for team, turn in turns.items()}


def out_of_turn(indices: Iterable[int], turn: slice) -> set[int]:
    """Those of a team's instances that do not count with the panel."""
    return {index for index in indices if not is_in_turn(index, turn)}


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
                players[name][team.players] = Pairing(held, (team,), is_peoples=name == PEOPLE)
        yield Layout(protocol, names, role=None, players=players)


def _roles_held(roles: Sequence[str], players: Sequence[str]) -> RolesHeld:
    return tuple(sorted(zip(roles, players, strict=True)))


@dataclass(frozen=True)
class Shortfall:
    """How far a player has got."""

    unfinished: int
    """Of its planned episodes."""
    finished_before: float
    """The number of its first unfinished instance. Later ones that have finished are the short ones, or its choice."""
    has_own_fault: bool
    """Whether an episode stopped for a fault of its own, so that those which finished may be the easy ones."""
    refused: Mapping[tuple[TeamTally, int], str]
    """By team and instance, the episodes that a provider has refused, if they are few. They are not among the above."""


def shortfall(pairings: Collection[Pairing]) -> Shortfall:
    """People cannot be called back, so episodes that they left cost nobody anything."""
    missing = {
        (team, index)
        for pairing in pairings
        for team in pairing.teams
        if PEOPLE not in team.players
        for index in pairing.counted(team, team.unfinished())
    }
    refused = {(team, index): team.refused[index] for team, index in missing if index in team.refused}
    missing -= refused.keys()
    first = min((index for _, index in missing), default=math.inf)
    return Shortfall(len(missing), first, any(index in team.faulty for team, index in missing), refused)
