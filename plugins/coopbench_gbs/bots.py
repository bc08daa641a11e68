"""The drawn partners, and the bots that a user can name.

Partners differ in how much of the work they do, and when, so a player must see what is left.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import pairwise
from random import Random

import coopbench
from coopbench import Bot, Population

from .prompts import HIGHEST, TARGETS, PlayerView, Round

MIDDLE = (TARGETS[0] + TARGETS[-1]) / 2

KINDS = {
    "light": "makes up to half of each change that the sum needs",
    "eager": "makes well over the whole of each change",
    "still": "keeps its number for most of a game",
    "fair": "makes from half of each change to about all of it",
    "slow": "moves only after every second or third round",
    "noisy": "makes a large share of each change, and not the same each time",
}
_SHARES = {"light": (5, 50), "fair": (55, 110), "eager": (115, 170), "still": (20, 100)}

EAGER = 1.6
"""Copies of `anchor-d` together make this much of the change that is needed."""
ROUNDING = 2
"""So much squared error can come of rounding, and is no sign of a rhythm."""
ROUTINE = {
    "directional": (0.3, 0.3, 0.4, 0.3, 0.4, 0.6, -0.2, 0.6, -0.2),
    "numerical": (1, 1, -0.2, 0.15, -0.4, -0.7, 0.4, -0.2, -0.4),
}
"""By feedback, the share of the change to make after each round. `scripts/find_routines.py` searched for these."""

Reaction = tuple[int, float, int]
"""A round's number, the change that was needed after it, and the change that the others then made."""


def needed(rounds: Sequence[Round]) -> float:
    """The change in the sum that would reach the target, or else the middle of those still possible."""
    last = rounds[-1]
    if last.size is not None:
        return -last.sign * last.size
    if last.total is None:
        return -last.sign * max(1, len(TARGETS) / 2 / 2 ** len(rounds))
    low, high = TARGETS[0], TARGETS[-1]
    for _, total, sign, _ in rounds:
        if total is not None and sign > 0:
            high = min(high, total - 1)
        elif total is not None:
            low = max(low, total + 1)
    return (low + high) / 2 - last.total


def others_moved(before: Round, after: Round) -> int | None:
    """By how much the other players' numbers changed between two rounds, if the feedback shows it."""
    if before.total is not None and after.total is not None:
        moved = after.total - before.total
    elif before.size is not None and after.size is not None:
        moved = after.sign * after.size - before.sign * before.size
    else:
        return None
    return moved - (after.number - before.number)


def rounded(number: float, rng: Random) -> str:
    """Rounding at random lets a group move its sum by less than its size."""
    return str(in_range(math.floor(number + rng.random())))


def in_range(number: int) -> int:
    return min(HIGHEST, max(0, number))


class Habits(coopbench.Habits):
    """Those of all the partner's copies together. Each makes an equal part."""

    share: int
    """The percentage of the needed change that they make."""
    waits: int = 0
    """The rounds of a game that they sit out, before they first move."""
    period: int = 1
    """From then on, they move after every so many rounds."""
    noise: int = 0
    """The most percentage points by which a copy's share strays."""

    def describe(self) -> str:
        first = self.waits + 1
        rounds = ", ".join(str(first + step * self.period) for step in range(3))
        always_moves = first == self.period == 1
        when = "After each round" if always_moves else f"After rounds {rounds} and so on of each game"
        others = "" if always_moves else " After any other round, they keep their numbers."
        noise = f" That share strays by up to {self.noise} percentage points, at random." if self.noise else ""
        if self.does_little:
            start = f"add up to {TARGETS[-1] - HIGHEST}"
        else:
            start = f"are equal shares of {MIDDLE} among all the players, you included"
        return (
            "The other players are all alike. They aim the sum at the target if they hear how far off it was, and "
            f"else at the middle of the targets still possible. {when}, they together move the sum {self.share}% of "
            f"the way to that aim, and each rounds its part at random.{noise}{others} Their first numbers in a game "
            f"{start}."
        )

    @property
    def does_little(self) -> bool:
        """Whether they leave most of the first change to the player."""
        return self.share_after(1) < 0.5

    def share_after(self, rounds: int) -> float:
        """What they make, on average, of the change that is needed after so many rounds."""
        is_moving = rounds > self.waits and (rounds - self.waits - 1) % self.period == 0
        return self.share / 100 if is_moving else 0


def draw(kind: str, settings: object, rng: Random) -> Habits:
    share = rng.randint(*_SHARES.get(kind, (60, 170)))
    if kind == "slow":
        return Habits(share=share, waits=rng.choice([0, 0, 1]), period=rng.randint(2, 3))
    if kind == "still":
        return Habits(share=share, waits=rng.randint(5, 7))
    return Habits(share=share, noise=rng.randint(15, 40) if kind == "noisy" else 0)


def partner(habits: Habits, view: PlayerView, rng: Random) -> str:
    size, rounds = view.setup.group_size, view.rounds
    if not rounds:
        return rounded(opening(habits, size), rng)
    share = habits.share_after(len(rounds)) + rng.uniform(-habits.noise, habits.noise) / 100
    return rounded(rounds[-1].number + needed(rounds) * share / (size - 1), rng)


def opening(habits: Habits, size: int) -> float:
    """A copy's first number. Those that do little start where the player can reach every target by itself."""
    return (TARGETS[-1] - HIGHEST) / (size - 1) if habits.does_little else MIDDLE / size


def informed(habits: Habits, view: PlayerView, rng: Random) -> str:
    """Make what the partners will leave."""
    if not view.rounds:
        size = view.setup.group_size
        return rounded(MIDDLE - opening(habits, size) * (size - 1), rng)
    return the_rest(habits.share_after(len(view.rounds)), view.rounds, rng)


def the_rest(others: float, rounds: Sequence[Round], rng: Random) -> str:
    """The number that completes the needed change, if the others make that share of it."""
    change = needed(rounds)
    number = rounds[-1].number + change * (1 - others)
    return rounded(number, rng) if abs(change) < 1 else str(in_range(round(number)))


POPULATION = Population(kinds=KINDS, draw=draw, partner=partner, informed=informed)
RHYTHMS = [Habits(share=100, waits=waits, period=period) for period in (1, 2, 3) for waits in (0, 1, 5, 6, 7)]
"""When partners may move, the simplest first."""


def random(view: PlayerView, rng: Random) -> str:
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
        return str(_opening(view))
    steps = [step for rounds in (view.last_game, view.rounds) for step in _steps(rounds)]
    fits = [(*_fitted(rhythm, steps), rhythm) for rhythm in RHYTHMS]
    _, share, rhythm = min(fits, key=lambda fit: fit[0])
    return the_rest(share * rhythm.share_after(len(view.rounds)), view.rounds, rng)


def _steps(rounds: Sequence[Round]) -> Iterator[Reaction]:
    for count, (before, after) in enumerate(pairwise(rounds), 1):
        moved = others_moved(before, after)
        if moved is not None:
            yield count, needed(rounds[:count]), moved


def _fitted(rhythm: Habits, steps: Sequence[Reaction]) -> tuple[float, float]:
    """The squared error and the share, by least squares with one imagined step in which the others did half."""
    pairs = [(1, 0.5), *((change * rhythm.share_after(count), moved) for count, change, moved in steps)]
    share = math.fsum(change * moved for change, moved in pairs) / math.fsum(change**2 for change, _ in pairs)
    error = math.fsum((moved - share * change) ** 2 for change, moved in pairs)
    return error + (0 if rhythm is RHYTHMS[0] else ROUNDING), share


def _opening(view: PlayerView) -> int:
    """The number that would have brought the last game's first sum to the middle of the targets."""
    first = view.last_game[0] if view.last_game else None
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
