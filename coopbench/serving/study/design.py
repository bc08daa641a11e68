"""A study's design: what the researcher chose, its plan, and which partners, instance and seats each group gets."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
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
        """How many people each team needs."""
        return self.seatings[0].count(None)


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
    group: Sequence[Person], seatings: Sequence[Seating], design: Design, roll: Roll
) -> tuple[tuple[str, ...], int]:
    """The team and the instance: the seating, and then the unseen instance, that has been played least."""

    def seating_of(seated: Seated) -> Seating:
        return tuple(None if name in roll.people else name for name in seated.players)

    def counts(seated: Seated) -> bool:
        return seated.episode not in roll.closed or roll.closed[seated.episode].counts

    before = [seated for person in group for seated in person.seated]
    played = list(filter(counts, roll.seated.values()))
    own, everyone = Counter(map(seating_of, filter(counts, before))), Counter(map(seating_of, played))
    seating = min(seatings, key=lambda each: (own[each], everyone[each]))

    seen = {seated.index for seated in before}
    open_to_them = (index for index in count() if index not in seen and design.deals(index, seating))
    # Beyond the study's instances, only if between them they have seen all of those.
    unseen = [next(open_to_them), *takewhile(lambda index: index < design.instances, open_to_them)]
    uses = Counter(seated.index for seated in played if seating_of(seated) == seating)
    # Whoever has had the first seat least takes it, so that people swap roles.
    people = iter(sorted(group, key=lambda person: sum(each.players[0] == person.name for each in person.seated)))
    return tuple(name or next(people).name for name in seating), min(unseen, key=uses.__getitem__)
