"""A study's plan, in which `human` stands for each participant who is yet to come."""

from ..errors import UsageError
from ..format.identity import SELF
from ..format.manifest import Contest
from .dealer import Dealer
from .order import Order
from .planning import Planner
from .players import EACH_OTHER, PERSON


def add_study(planner: Planner, order: Order) -> None:
    """Plan the ways to fill the seats, as teams with no episodes yet; and the boards of people and their partners."""
    (dealer,) = planner.add_dealers(order)
    plan, game, seats = planner.plan, dealer.game, len(dealer.protocol.roles)
    planner.add_players([PERSON], game, order)
    if order.seats and (order.partners or order.role):
        raise UsageError("--seat names a whole team, so it goes without --with and --role")
    if order.partners == (PERSON,) or set(order.seats) == {PERSON}:
        plan.contests.append(Contest(protocol=dealer.protocol.id, players=(PERSON,), partners=(PERSON,)))
        teams = [order.seats or (PERSON,) * seats]
    elif order.seats:
        teams = [planner.add_seats(game, order)]
    elif {PERSON, SELF, EACH_OTHER} & set(order.partners):
        raise UsageError("--with is panel, models and bots, or else human alone; to mix people with models, use --seat")
    else:
        contest, paired = planner.add_contest(dealer, order.model_copy(update={"players": (PERSON,)}))
        teams = [team for _, team in paired]
        plan.contests.append(_partners_with_people(dealer, contest))
    if len(teams[0]) != seats or plan.people([name for team in teams for name in team]) != [PERSON]:
        raise UsageError(f"{game.name} has {seats} seats; give --seat for each, and write people as plain `human`")
    for team in teams:
        plan.add_team(dealer.protocol.id, team, 0)


def _partners_with_people(dealer: Dealer, contest: Contest) -> Contest:
    """The same episodes, seen from the other seats."""
    roles = dealer.protocol.roles
    others = [role for role in dict.fromkeys(roles) if role != contest.role]
    seatings = contest.seatings and tuple(
        tuple(seat for seat in range(len(roles)) if seat not in held) for held in contest.seatings
    )
    role = others[0] if contest.role and len(others) == 1 else None
    return Contest(
        protocol=contest.protocol, players=contest.partners, partners=(PERSON,), role=role, seatings=seatings
    )
