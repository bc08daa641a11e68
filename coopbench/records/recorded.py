"""Recorded people as partners: a player takes over one role of their episodes."""

from collections import defaultdict

from ..contracts.errors import UsageError, unknown
from ..contracts.player import Options
from ..contracts.record import Record
from ..play.dealer import Dealer
from ..play.entrants import Entrant
from ..play.order import Order
from ..play.plan import Plan, bot_specs
from ..play.teams import Contest
from .folder import Folder


def add_recorded(plan: Plan, order: Order, source: Folder) -> list[Record]:
    """Plan the players in place of `order.role`, by default the last. Returns the episodes taken over."""
    if order.partners or order.seats or order.settings or order.seed:
        raise UsageError("--recorded fixes the partners, the settings and the seed; leave those flags out")
    manifest = source.manifest()
    usable: defaultdict[tuple[str, str], list[Record]] = defaultdict(list)
    for record in source.records():
        if not order.games or record.game in order.games:
            if (role := order.role or record.terms.roles[-1]) not in record.terms.roles:
                raise unknown(f"{record.game} role", role, set(record.terms.roles))
            if _people_move_first(record, role):
                usable[record.protocol, role].append(record)
    if not usable:
        raise UsageError(
            f"{source.path} has no episode in which people make all their moves before the --role does, "
            "as a spymaster does before the guesser"
        )

    originals: list[Record] = []
    for (protocol, role), records in usable.items():
        dealer = plan.dealers.setdefault(protocol, Dealer.stored(manifest.protocols[protocol], plan.registry))
        game, roles = dealer.game, dealer.protocol.roles
        players = plan.enter(order.players or bot_specs(game, game.bots), game, order)
        records = sorted(records, key=lambda record: (record.index, record.id))[: order.episodes]
        indices: defaultdict[tuple[str, ...], set[int]] = defaultdict(set)
        for record in records:
            for identity in record.team:
                plan.entrants.setdefault(identity.name, Entrant(identity, Options()))
            indices[record.players].add(record.index)
            for player in players:
                team = tuple(player if held == role else name for held, name in zip(roles, record.players, strict=True))
                plan.recorded[protocol, team, record.index] = record
                indices[team].add(record.index)
        for team, own in indices.items():
            plan.add_team(dealer, team, tuple(sorted(own)))
        seated = [(held == role, name) for team in indices for held, name in zip(roles, team, strict=True)]
        plan.contests.append(
            Contest(
                protocol=protocol,
                players=tuple(sorted({name for taken, name in seated if taken})),
                partners=tuple(sorted({name for taken, name in seated if not taken})),
                role=role,
            )
        )
        originals += records
    return originals


def _people_move_first(record: Record, role: str) -> bool:
    """Whether the other seats are people who said nothing after the role began, so a new player changes nothing."""
    roles = record.terms.roles
    others = [player for held, player in zip(roles, record.team, strict=True) if held != role]
    taken = [roles[move.seat] == role for move in record.moves]
    return bool(others) and all(player.kind == "human" for player in others) and any(taken) and taken == sorted(taken)
