"""Which partners, instance and seats a group of people gets."""

from collections import Counter
from collections.abc import Sequence
from itertools import count, takewhile

from ..format.study import Seated
from .design import Design, Seating
from .roll import Person, Roll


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
