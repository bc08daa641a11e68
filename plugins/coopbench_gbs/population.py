"""The drawn partners. They differ in how much of the work they do, and when, so a player must see what is left."""

from collections.abc import Sequence
from random import Random

import coopbench
from coopbench import Population

from .prompts import HIGHEST, TARGETS, PlayerView, Round
from .reckoning import MIDDLE, in_range, needed, rounded

KINDS = {
    "light": "makes up to half of each change that the sum needs",
    "eager": "makes well over the whole of each change",
    "still": "keeps its number for most of a game",
    "fair": "makes from half of each change to about all of it",
    "slow": "moves only after every second or third round",
    "noisy": "makes a large share of each change, and not the same each time",
}
_SHARES = {"light": (5, 50), "fair": (55, 110), "eager": (115, 170), "still": (20, 100)}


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
        """How much they do, when, and from where."""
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
    """One partner of a kind."""
    share = rng.randint(*_SHARES.get(kind, (60, 170)))
    if kind == "slow":
        return Habits(share=share, waits=rng.choice([0, 0, 1]), period=rng.randint(2, 3))
    if kind == "still":
        return Habits(share=share, waits=rng.randint(5, 7))
    return Habits(share=share, noise=rng.randint(15, 40) if kind == "noisy" else 0)


def partner(habits: Habits, view: PlayerView, rng: Random) -> str:
    """One copy's number."""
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
