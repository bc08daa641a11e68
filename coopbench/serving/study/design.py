"""A study's design: what the researcher chose, its plan, and which partners, instance and seats each group gets."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import count, takewhile

from ...engine.dealer import Dealer
from ...errors import UsageError
from ...format.identity import SELF
from ...format.manifest import Contest
from ...format.study import Seated
from ...plan.order import Order
from ...plan.planner import Planner
from ...plan.players import EACH_OTHER, PERSON
from .roll import Person, Roll

Seating = tuple[str | None, ...]
"""The models and bots by seat, and None for each person."""
WAIT_FOR_A_ROLE = 0.9
"""In units of patience."""


@dataclass(frozen=True)
class Design:
    """The arguments of `serve`, checked."""

    dealer: Dealer
    seatings: Sequence[Seating]
    deals: Callable[[int, Seating], bool]
    """Whether an instance is for a seating. The panel's kinds each have their own."""
    episodes: int
    instances: int
    participants: int
    patience: float
    consent: str | None
    completion_code: str | None
    completion_url: str | None
    hide_partner: bool
    practice: bool

    @property
    def people(self) -> int:
        return self.seatings[0].count(None)

    @property
    def roles(self) -> dict[str, int]:
        """Those that people take, each with one of its seats."""
        first: dict[str, int] = {}
        for seat in (seat for seating in self.seatings for seat, name in enumerate(seating) if name is None):
            first.setdefault(self.dealer.protocol.roles[seat], seat)
        return first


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


def choose_seats(
    lobby: Sequence[Person], seatings: Sequence[Seating], design: Design, roll: Roll, now: datetime
) -> tuple[tuple[str, ...], int] | None:
    """A team from the lobby, if it has one, and its instance.

    Each person gets a role that they have had least. Then come the seating and the unseen instance that have been
    played least.
    """
    if len(lobby) < design.people:
        return None

    def seating_of(seated: Seated) -> Seating:
        return tuple(None if name in roll.people else name for name in seated.players)

    due = {person: _roles_due(person, design, roll, now) for person in lobby}
    groups = {each: group for each in seatings if (group := _group_for(each, due, design.dealer.protocol.roles))}
    if not groups:
        return None
    played = [seated for seated in roll.seated.values() if _counts(seated, roll)]
    everyone = Counter(map(seating_of, played))

    def familiarity(seating: Seating) -> tuple[int, int]:
        own = (seated for person in groups[seating] for seated in person.seated if _counts(seated, roll))
        return sum(seating_of(seated) == seating for seated in own), everyone[seating]

    seating = min(groups, key=familiarity)
    seen = {seated.index for person in groups[seating] for seated in person.seated}
    open_to_them = (index for index in count() if index not in seen and design.deals(index, seating))
    # Beyond the study's instances, only if between them they have seen all of those.
    unseen = [next(open_to_them), *takewhile(lambda index: index < design.instances, open_to_them)]
    uses = Counter(seated.index for seated in played if seating_of(seated) == seating)
    people = iter(groups[seating])
    return tuple(name or next(people).name for name in seating), min(unseen, key=uses.__getitem__)


def _counts(seated: Seated, roll: Roll) -> bool:
    return seated.episode not in roll.closed or roll.closed[seated.episode].counts


def _roles_due(person: Person, design: Design, roll: Roll, now: datetime) -> set[str]:
    """Those that they have had least; or any, before a wait for the right partner ends their study."""
    roles, own = design.dealer.protocol.roles, (each for each in person.seated if _counts(each, roll))
    seats = (each.players.index(person.name) for each in own if each.protocol == design.dealer.protocol.id)
    had = Counter(roles[seat] for seat in seats)
    fewest = min(had[role] for role in design.roles)
    has_waited = person.waited(now) > WAIT_FOR_A_ROLE * design.patience
    return {role for role in design.roles if has_waited or had[role] == fewest}


def _group_for(seating: Seating, due: Mapping[Person, set[str]], roles: Sequence[str]) -> list[Person] | None:
    """A person for each open seat, if there is one. Those with the fewest roles to choose from come first."""
    group, waiting = [], sorted(due, key=lambda person: len(due[person]))
    for role in (role for role, name in zip(roles, seating, strict=True) if name is None):
        person = next((each for each in waiting if role in due[each]), None)
        if person is None:
            return None
        waiting.remove(person)
        group.append(person)
    return group
