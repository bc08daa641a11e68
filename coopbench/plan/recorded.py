"""Recorded people: a player takes over one role of their episodes, or plays their deals anew with itself."""

from collections import defaultdict
from collections.abc import Iterable

from ..engine.dealer import Dealer
from ..errors import UsageError, unknown
from ..format.identity import SELF, names_game
from ..format.manifest import Contest, Manifest
from ..format.record import Record
from .order import Order
from .planner import Planner
from .players import PlannedPlayer


def add_recorded(manifest: Manifest, records: Iterable[Record], planner: Planner, order: Order) -> None:
    """Plan the players in place of `order.role`, by default the last, in the episodes of another folder."""
    if order.partners not in ((), (SELF,)) or order.seats or order.settings or order.seed:
        raise UsageError("--recorded fixes the settings and the seed, and --with can only be self; leave those out")
    usable: defaultdict[tuple[str, str], list[Record]] = defaultdict(list)
    of_people: defaultdict[str, list[Record]] = defaultdict(list)
    for record in records:
        if order.games and not any(names_game(name, record.terms) for name in order.games):
            continue
        role = order.role or record.terms.roles[-1]
        if role not in record.terms.roles:
            raise unknown(f"{record.game} role", role, set(record.terms.roles))
        if not order.partners and _people_move_first(record, role):
            usable[record.protocol, role].append(record)
        if not order.role and all(player.kind == "human" for player in record.team):
            of_people[record.protocol].append(record)
    if not usable and not of_people:
        raise UsageError(
            "the --recorded folder has no episode in which people make all their moves before the --role does, "
            "as a spymaster does before the guesser; and none of people alone, whose deals could be played anew"
        )
    for protocol, own in of_people.items() if not usable else ():
        dealer = planner.add_dealer(Dealer.stored(manifest.protocols[protocol], planner.plan.registry))
        _play_anew(planner, order, dealer, sorted(own, key=lambda record: (record.index, record.id))[: order.episodes])
    for (protocol, role), own in usable.items():
        dealer = planner.add_dealer(Dealer.stored(manifest.protocols[protocol], planner.plan.registry))
        own.sort(key=lambda record: (record.index, record.id))
        _take_over(planner, order, dealer, role, own[: order.episodes])


def _play_anew(planner: Planner, order: Order, dealer: Dealer, records: list[Record]) -> None:
    """Each player with itself, on one board with the people, who played with each other."""
    plan, protocol = planner.plan, dealer.protocol
    players = planner.add_ranked(dealer.game, order)
    for record in records:
        plan.players |= {each.name: PlannedPlayer(each) for each in record.team if each.name not in plan.players}
        for team in record.players, *((player,) * len(record.players) for player in players):
            plan.recorded.setdefault(((protocol.id, team), record.index), record)
    indices: defaultdict[tuple[str, ...], list[int]] = defaultdict(list)
    for (key, team), index in plan.recorded:
        if key == protocol.id:
            indices[team].append(index)
    for team, own in indices.items():
        plan.add_team(protocol.id, team, tuple(own))
    ranked = tuple(sorted({name for team in indices for name in team}))
    plan.contests.append(Contest(protocol=protocol.id, players=ranked, partners=(SELF,)))


def _take_over(planner: Planner, order: Order, dealer: Dealer, role: str, records: list[Record]) -> None:
    """Plan the recorded teams too, so that one board ranks the players beside whoever had the role then."""
    plan, protocol = planner.plan, dealer.protocol
    players = planner.add_ranked(dealer.game, order)
    indices: defaultdict[tuple[str, ...], set[int]] = defaultdict(set)
    for record in records:
        for identity in record.team:
            plan.players.setdefault(identity.name, PlannedPlayer(identity))
        indices[record.players].add(record.index)
        for player in players:
            seats = zip(protocol.roles, record.players, strict=True)
            team = tuple(player if held == role else name for held, name in seats)
            plan.recorded[(protocol.id, team), record.index] = record
            indices[team].add(record.index)

    ranked: set[str] = set()
    partners: set[str] = set()
    for team, own in indices.items():
        plan.add_team(protocol.id, team, tuple(sorted(own)))
        for held, name in zip(protocol.roles, team, strict=True):
            (ranked if held == role else partners).add(name)
    plan.contests.append(
        Contest(protocol=protocol.id, players=tuple(sorted(ranked)), partners=tuple(sorted(partners)), role=role)
    )


def _people_move_first(record: Record, role: str) -> bool:
    """Whether the other seats are people who said nothing after the role began, so a new player changes nothing."""
    roles = record.terms.roles
    others = [player for held, player in zip(roles, record.team, strict=True) if held != role]
    if not others or any(player.kind != "human" for player in others):
        return False
    by_role = [roles[move.seat] == role for move in record.moves]
    return any(by_role) and all(by_role[by_role.index(True) :])
