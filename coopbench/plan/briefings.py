"""What a player is told of its partner under each control. docs/explain.md gives the reasons."""

from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import groupby
from random import Random
from typing import get_args

from ..contracts.asking import Briefing, Step, Words
from ..contracts.game import Bot, Game, Instance, Outcome
from ..contracts.population import Habits
from ..contracts.story import seat_name
from ..errors import GameError, UsageError
from ..format.identity import Control, PlayerIdentity
from ..frozen import seed_of
from .dealer import Dealer
from .partners import MOST_DRAWS, draw, drawn_habits, is_of_panel, kind_in

MOST_STEPS = 20_000
LONGEST_GAME = 30_000
"""Of a watched game that takes more characters, the start is shown."""
AFTERWARDS = "Now to your own game."


def controls_of(dealer: Dealer, is_prompted: bool = False) -> tuple[Control, ...]:
    """All three need drawn partners that describe themselves. Told alone can do with the game's `secrets`."""
    game = dealer.game
    kinds = game.population.kinds if game.population and not is_prompted else ()
    if kinds and all(drawn_habits(dealer, 0, kind).describe() for kind in kinds):
        can_show_a_game = game.bots or game.stand_in or (game.population and game.population.informed)
        return get_args(Control) if can_show_a_game else ("told",)
    return ("told",) if game.secrets and (kinds or is_prompted) else ()


def briefing_for(dealer: Dealer, index: int, team: Sequence[PlayerIdentity]) -> Briefing | None:
    """What a team's player is told on one instance, if the dealer is a control's."""
    if dealer.protocol.control is None:
        return None
    kind, seats = kind_in(team), tuple(seat for seat, player in enumerate(team) if is_of_panel(player))
    if dealer.protocol.control == "told":
        own = next(seat for seat in range(len(team)) if seat not in seats)
        return _told(dealer, index, drawn_habits(dealer, index, kind) if kind else None, own)
    return _watched(dealer, index, kind, seats) if kind else None


def _told(dealer: Dealer, index: int, habits: Habits | None, seat: int) -> Briefing:
    described, secrets = habits and habits.describe(), dealer.game.secrets
    parts = [f"Before you play, here is how your partner plays. {described}"] if described else []
    parts += [secrets(dealer.instance(index), seat)] if secrets else []
    return Briefing("\n".join([*parts, "Now to the game."]), habits)


@lru_cache(maxsize=256)  # all players get the same one
def _watched(dealer: Dealer, index: int, kind: str, seats: tuple[int, ...]) -> Briefing:
    habits = drawn_habits(dealer, index, kind)
    rng = Random(seed_of(dealer.stream, dealer.game.name, index, "watched"))
    instance, decoy = _another_deal(dealer, index, rng), _another_partner(dealer, kind, rng)
    shown = habits if dealer.protocol.control == "watched" else decoy
    steps, outcome = _played(dealer.game, instance, _team(dealer, shown, seats), rng)
    partners = " and ".join(map(seat_name, seats))
    text = (
        "Before you play, here is a game that your partner played earlier, on another deal and with someone else in "
        f"your place. The rules follow it. Your partner was {partners}.\n"
        f"{_in_words(dealer.game, instance, steps, outcome, seats)[:LONGEST_GAME]}\n{outcome.describe()}\n{AFTERWARDS}"
    )
    return Briefing(text, watched=tuple(steps))


def _another_deal(dealer: Dealer, index: int, rng: Random) -> Instance:
    own = dealer.instance(index)
    for _ in range(MOST_DRAWS):
        instance = dealer.game.deal(dealer.settings, rng)
        if instance != own:
            return instance
    raise UsageError(f"these settings of {dealer.game.name} always deal the same, so a watched game would give it away")


def _another_partner(dealer: Dealer, kind: str, rng: Random) -> Habits:
    """Each other kind is as likely, so that watched games are of every kind equally often in both arms."""
    assert dealer.game.population is not None
    others = [each for each in dealer.game.population.kinds if each != kind]
    return draw(dealer, rng.choice(others or [kind]), rng)


def _team(dealer: Dealer, habits: Habits, seats: Sequence[int]) -> list[Bot]:
    """The partner, with the bot that brings out the best in it."""
    game, population = dealer.game, dealer.game.population
    assert population is not None
    other = partial(population.informed, habits) if population.informed else game.stand_in or game.bots[game.anchors[0]]
    return [
        partial(population.partner, habits) if seat in seats else other for seat in range(len(dealer.protocol.roles))
    ]


def _played(game: Game, instance: Instance, team: Sequence[Bot], rng: Random) -> tuple[list[Step], Outcome]:
    """Bots make only legal moves and say only real words, so this needs nothing of an `Episode`."""
    play, steps = game.play(instance), list[Step]()
    try:
        question = next(play)
        while len(steps) < MOST_STEPS:
            asks = () if isinstance(question, Words) else question
            turn = [Step(ask.seat, ask.view, ask.parse(team[ask.seat](ask.view, rng))) for ask in asks]
            steps += turn
            question = play.send([step.move for step in turn])
    except StopIteration as end:
        return steps, end.value
    raise GameError(f"a watched game of {game.name} did not end within {MOST_STEPS:,} moves")


def _in_words(game: Game, instance: Instance, steps: Sequence[Step], outcome: Outcome, seats: Sequence[int]) -> str:
    """By the game's story, without its marks. Where it has none, by what the partner was asked and what it did."""
    if game.story is None:
        own = (step for step in steps if step.seat in seats)
        return "\n".join(f"{seat_name(seat)} was told: {view.prompt()}\nIts move: {move}" for seat, view, move in own)
    told = zip(steps, game.story(instance, steps, outcome), strict=True)
    return "\n".join(
        f"{number}. " + " ".join(f"{seat_name(step.seat)} {line.text}." for step, line in turn)
        for number, turn in groupby(told, key=lambda pair: pair[1].turn)
    )
