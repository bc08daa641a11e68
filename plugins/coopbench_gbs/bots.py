"""The bots that a user can name. The panel's partners are in `population.py`."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import pairwise
from random import Random

from coopbench import Bot

from .population import Habits, informed, the_rest
from .prompts import HIGHEST, TARGETS, PlayerView, Round
from .reckoning import MIDDLE, in_range, needed, others_moved, rounded

EAGER = 1.6
"""Copies of `anchor-d` together make this much of the change that is needed."""
RHYTHMS = [Habits(share=100, waits=waits, period=period) for period in (1, 2, 3) for waits in (0, 1, 5, 6, 7)]
"""When partners may move, the simplest first."""
ROUNDING = 2
"""So much squared error can come of rounding, and is no sign of a rhythm."""
ROUTINE = {
    "directional": (0.3, 0.3, 0.4, 0.3, 0.4, 0.6, -0.2, 0.6, -0.2),
    "numerical": (1, 1, -0.2, 0.15, -0.4, -0.7, 0.4, -0.2, -0.4),
}
"""By feedback, the share of the change to make after each round. `scripts/find_routines.py` searched for these."""

Step = tuple[int, float, int]
"""A round's number, the change that was needed after it, and the change that the others then made."""


def random(view: PlayerView, rng: Random) -> str:
    """Any number."""
    return str(rng.randint(0, HIGHEST))


def adjust(part: Callable[[int, Random], float], view: PlayerView, rng: Random) -> str:
    """Move by a part of the change that the sum needs. `part` gives it, from the size of the group."""
    size = view.setup.group_size
    if not view.rounds:
        return rounded(MIDDLE / size, rng)
    return rounded(view.rounds[-1].number + needed(view.rounds) * part(size, rng), rng)


def in_turn(shares: Mapping[str, Sequence[float]], view: PlayerView, rng: Random) -> str:
    """Make each of some shares of the change in turn, whatever the others do."""
    if not view.rounds:
        return str(round(MIDDLE / view.setup.group_size))
    own = shares[view.feedback]
    return the_rest(1 - own[(len(view.rounds) - 1) % len(own)], view.rounds, rng)


def still(view: PlayerView, rng: Random) -> str:
    """Leave all the work to the one other player, from a number that puts every target within its reach."""
    copies = view.setup.group_size - 1
    number = TARGETS[0] // copies
    reach = number * copies + HIGHEST
    # Where no one number does that, it steps up once the target is seen to be out of reach.
    if reach < TARGETS[-1]:
        too_low = [each for each in view.rounds if each.sign < 0]
        if view.setup.show_sum:
            number += any((each.total or 0) + (each.size or 1) > reach for each in too_low)
        else:
            number += len(too_low) >= view.setup.max_rounds // 2
    return str(min(number, HIGHEST))


def adaptive(view: PlayerView, rng: Random) -> str:
    """Estimate when the others move, and by what part of the change; and make the rest."""
    if view.briefing and view.briefing.habits:
        return informed(view.briefing.habits, view, rng)
    if not view.rounds:
        return str(_opening(view, view.last_game))
    steps = [step for rounds in (view.last_game, view.rounds) for step in _steps(rounds)]
    fits = [(*_fitted(rhythm, steps), rhythm) for rhythm in RHYTHMS]
    _, share, rhythm = min(fits, key=lambda fit: fit[0])
    return the_rest(share * rhythm.share_after(len(view.rounds)), view.rounds, rng)


def _steps(rounds: Sequence[Round]) -> Iterator[Step]:
    for count, (before, after) in enumerate(pairwise(rounds), 1):
        moved = others_moved(before, after)
        if moved is not None:
            yield count, needed(rounds[:count]), moved


def _fitted(rhythm: Habits, steps: Sequence[Step]) -> tuple[float, float]:
    """The squared error and the share, by least squares with one imagined step in which the others did half."""
    pairs = [(1, 0.5), *((change * rhythm.share_after(count), moved) for count, change, moved in steps)]
    share = math.fsum(change * moved for change, moved in pairs) / math.fsum(change**2 for change, _ in pairs)
    error = math.fsum((moved - share * change) ** 2 for change, moved in pairs)
    return error + (0 if rhythm is RHYTHMS[0] else ROUNDING), share


def _opening(view: PlayerView, earlier: Sequence[Round]) -> int:
    """The number that would have brought an earlier game's first sum to the middle of the targets."""
    first = earlier[0] if earlier else None
    if first is None or first.total is None:
        return round(MIDDLE / view.setup.group_size)
    return in_range(round(first.number + MIDDLE - first.total))


BOTS: dict[str, Bot] = {
    "random": random,
    "anchor-a": partial(adjust, lambda size, rng: 1 / size),
    "anchor-b": partial(adjust, lambda size, rng: 1 / (size - 1)),
    "anchor-c": still,
    "anchor-d": partial(adjust, lambda size, rng: EAGER / (size - 1)),
    "overreact": partial(adjust, lambda size, rng: 1),
    "blind": partial(adjust, lambda size, rng: 0.1),
    "routine": partial(in_turn, ROUTINE),
    "adaptive": adaptive,
}
REFERENCES = {
    "routine": "makes a fixed share of the change in each round, whatever its partners do",
    "adaptive": "estimates its partners' share from the sums, and makes the rest",
}
