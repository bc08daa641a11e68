"""Try to beat each game's `bot/routine` without adapting, and print what the references score.

From the routine's own parameters, each is changed in turn for as long as that helps. Then the result and the game's
other bots are mixed, in cycles and by dice. The best of all is scored on another seed, since the search flatters it.
"""

import argparse
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import permutations
from multiprocessing.pool import Pool
from random import Random
from statistics import fmean
from typing import Any

import coopbench
from coopbench import Bot, Request
from coopbench.engine.bots import bot_reply, scores_with_panel
from coopbench.engine.dealer import Dealer
from coopbench_codenames import bots as codenames
from coopbench_codenames.bots import for_listeners
from coopbench_codenames.habits import PURE, Mind
from coopbench_duet import bots as duet
from coopbench_gbs import bots as gbs
from coopbench_hanabi import bots as hanabi
from coopbench_wordsync import bots as wordsync

SEARCH_SEED, SCORE_SEED = 1, 2
GAIN = 0.002
"""A smaller one is not worth another round."""
MIXED = 3
"""How many of the best bots are mixed."""
BLENDS = ((1, 1, 1), (1, 1, 2), (2, 2, 3), (3, 3, 2))
REGISTRY = coopbench.Registry()

Values = dict[str, Any]


@dataclass(frozen=True)
class Family:
    """Routines that differ in some parameters. `start` has those of `bot/routine`."""

    instances: int
    start: Values
    choices: Mapping[str, Sequence[Any]]
    bot: Callable[[Values], Bot]


@dataclass(frozen=True)
class Mix:
    """Bots that make a seat's moves in turn, or as dice say. One bot is a mix too."""

    bots: tuple[Bot, ...]
    words: str
    has_dice: bool = False

    def __call__(self, request: Request) -> str:
        """The move."""
        turn = Random(request.seed + 1).randrange(len(self.bots)) if self.has_dice else request.move % len(self.bots)
        return bot_reply(self.bots[turn], request)


def _gbs() -> Family:
    start = {f"{kind} {place}": share for kind, shares in gbs.ROUTINE.items() for place, share in enumerate(shares)}

    def bot(values: Values) -> Bot:
        return partial(gbs.in_turn, {kind: [values[key] for key in start if kind in key] for kind in gbs.ROUTINE})

    return Family(600, start, dict.fromkeys(start, (-0.7, -0.3, 0, 0.3, 0.6, 1)), bot)


def _hanabi() -> Family:
    own = hanabi.ROUTINE
    trust = {f"trust {lives}": each for lives, each in enumerate(own.trust, 1)}
    risk = {f"risk {lives}": each for lives, each in enumerate(own.risk, 1)}
    habits = {"plenty": (2, 3, 4, 6), "gamble": (0.6, 0.8, 1), "warns": (False, True), "discards": (0, -1)}

    def bot(values: Values) -> Bot:
        convention = own.convention.model_copy(update={key: values[key] for key in habits})
        kinds = {kind: values[kind] for kind in own.kinds}
        stakes = tuple(values[key] for key in trust), tuple(values[key] for key in risk)
        return partial(hanabi.routine, hanabi.Stakes(convention, kinds, *stakes))

    start = {**own.convention.model_dump(include=set(habits)), **own.kinds, **trust, **risk}
    choices = dict.fromkeys(own.kinds, (0.3, 1, 3)) | dict.fromkeys(trust, (0.6, 0.8, 1))
    return Family(300, start, {**habits, **choices, **dict.fromkeys(risk, (0, 0.2, 0.4))}, bot)


def _wordsync() -> Family:
    own = wordsync.ROUTINE
    leans = {f"lean {place}": lean for place, lean in enumerate(own.leans)}
    choices: dict[str, Sequence[Any]] = {
        "vocabularies": [(800, 3200, 4800), (800, 4000), (600, 1000, 3000, 4000, 5000)],
        "votes": [(1,), (6, 2, 1), (5, 3, 2, 1, 1)],
    }

    def bot(values: Values) -> Bot:
        cycle = tuple(values[key] for key in leans)
        return partial(wordsync.routine, wordsync.Routine(cycle, values["vocabularies"], values["votes"]))

    start = leans | {"vocabularies": own.vocabularies, "votes": own.votes}
    return Family(600, start, choices | dict.fromkeys(leans, (0, 40, 50, 60, 100)), bot)


def _codenames() -> Family:
    def bot(values: Values) -> Bot:
        listeners = (*PURE.values(), Mind(blend=(1, 1, 1), words=values["words"]))
        return partial(for_listeners, listeners, Mind(blend=values["blend"]))

    listeners, own = codenames.ROUTINE
    choices: dict[str, Sequence[Any]] = {"words": (8_000, 10_000, 15_000), "blend": BLENDS}
    return Family(400, {"words": listeners[-1].words, "blend": own.blend}, choices, bot)


def _duet() -> Family:
    choices: dict[str, Sequence[Any]] = {
        "lead": (1, 2, 3, 4, 6),
        "plausible": (12, 16, 20, 24),
        "fear": (2, 5, 10),
        "ample": (4, 7, 10, 15),
        "words": (8_000, 12_000, None),
        "blend": BLENDS,
    }
    start = duet.ROUTINE.model_dump(include=set(choices))
    return Family(240, start, choices, lambda values: partial(duet.routine, duet.ROUTINE.model_copy(update=values)))


FAMILIES = {"codenames": _codenames, "duet": _duet, "gbs": _gbs, "hanabi": _hanabi, "wordsync": _wordsync}


def score(game: str, seed: int, instances: int, player: Mix | str) -> float:
    """With the panel."""
    return fmean(scores_with_panel(Dealer.typed(REGISTRY.games[game], {}, seed), player, range(instances)))


def named(game: str, bot: str, view: Any, rng: Random) -> str:
    """A game's bot by its name, since not all of them can be sent to another process."""
    return REGISTRY.games[game].bots[bot](view, rng)


def climb(family: Family, scores: Callable[[list[Mix]], list[float]]) -> Mix:
    """The best of a family that changing one parameter at a time can reach."""

    def mix(values: Values) -> Mix:
        changed = {key: value for key, value in values.items() if value != family.start[key]}
        return Mix((family.bot(values),), f"the routine with {changed}" if changed else "the routine")

    values, has_gained = family.start, True
    (best,) = scores([mix(values)])
    while has_gained:
        has_gained = False
        for key, choices in family.choices.items():
            tried = [values | {key: choice} for choice in choices if choice != values[key]]
            for each, found in zip(tried, scores([*map(mix, tried)]), strict=True):
                if found > best + GAIN:
                    values, best, has_gained = each, found, True
    return mix(values)


def mixes(best: Sequence[Mix]) -> Iterator[Mix]:
    """Of two and of three."""
    for parts in (*permutations(best, 2), *permutations(best, 3)):
        bots, words = tuple(part.bots[0] for part in parts), ", ".join(part.words for part in parts)
        yield Mix(bots, f"in turn: {words}")
        if list(parts) == sorted(parts, key=best.index):
            yield Mix(bots, f"by dice: {words}", has_dice=True)


def search(name: str, pool: Pool) -> None:
    """Print a game's row."""
    game, family = REGISTRY.games[name], FAMILIES[name]()

    def scores(players: list[Mix]) -> list[float]:
        return pool.map(partial(score, name, SEARCH_SEED, family.instances), players)

    def best_first(players: list[Mix]) -> list[Mix]:
        return [player for _, player in sorted(zip(scores(players), players, strict=True), key=lambda pair: -pair[0])]

    plain = [Mix((partial(named, name, bot),), f"bot/{bot}") for bot in game.bots if bot not in game.all_references]
    singles = best_first([climb(family, scores), *plain])[:MIXED]
    best = best_first([singles[0], *mixes(singles)])[0]
    references = [f"bot/{bot}" for bot in game.all_references]
    players: list[Mix | str] = [*references, best]
    *known, found = pool.map(partial(score, name, SCORE_SEED, 4 * family.instances), players)
    figures = ", ".join(f"{reference} {each:.3f}" for reference, each in zip(references, known, strict=True))
    print(f"{name}, {4 * family.instances:,} instances: {figures}. Best found: {found:.3f} ({best.words})", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", metavar="GAME", nargs="*", default=list(FAMILIES))
    with Pool() as pool:
        for name in parser.parse_args().games:
            search(name, pool)
