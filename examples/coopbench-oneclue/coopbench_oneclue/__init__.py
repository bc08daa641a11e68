"""One Clue: several players each write a clue to a secret word, equal clues cancel, and a guesser sees the rest."""

from functools import partial
from random import Random

from pydantic import Field

import coopbench
from coopbench import Ask, Game, Illegal, Metric, Play, Record, Screen, View, answer_word, ask, ask_all, hookimpl

ASSOCIATIONS = {
    "beach": ["sand", "waves", "summer", "shell", "coast"],
    "bread": ["loaf", "flour", "toast", "baker", "crust"],
    "castle": ["king", "moat", "tower", "knight", "stone"],
    "clock": ["time", "hands", "tick", "alarm", "tower"],
    "forest": ["trees", "green", "wolf", "leaves", "wood"],
    "piano": ["keys", "music", "grand", "hands", "pedal"],
    "rocket": ["space", "launch", "moon", "fuel", "engine"],
    "train": ["rails", "station", "engine", "ticket", "steam"],
    "turtle": ["shell", "slow", "green", "reptile", "sand"],
    "winter": ["snow", "cold", "season", "frost", "sledge"],
}


class Settings(coopbench.Settings):
    writers: int = Field(default=3, ge=2, le=10, description="players who write clues")
    words: coopbench.Vocabulary = Field(default=tuple(ASSOCIATIONS), min_length=1, description="a file of secret words")


class Deal(coopbench.Instance):
    secret: str
    writers: int


class Outcome(coopbench.Outcome):
    clues: list[str]
    shown: list[str]
    guess: str


class WriterView(View):
    secret: str
    writers: int

    def prompt(self) -> str:
        return (
            f'You are one of {self.writers} players who each write a one-word clue to the secret word "{self.secret}". '
            "Clues that are the same cancel each other, and a guesser sees the rest. You all win on a right guess. "
            'End your reply with a line that has "Answer:" and your clue.'
        )


class GuesserView(View):
    clues: list[str]

    def prompt(self) -> str:
        clues = ", ".join(self.clues) or "none, since they all cancelled"
        return (
            f"Your partners wrote clues to a secret word. The clues are: {clues}. "
            'End your reply with a line that has "Answer:" and that one word.'
        )

    def screen(self) -> Screen:
        return Screen(title="Guess the secret word", text="These clues point to it.", cards=tuple(self.clues))


def deal(settings: Settings, rng: Random) -> Deal:
    return Deal(secret=rng.choice(settings.words), writers=settings.writers)


def play(deal: Deal) -> Play[Outcome]:
    view, parse = WriterView(secret=deal.secret, writers=deal.writers), partial(read_clue, deal.secret)
    clues = yield from ask_all(Ask(seat, view, parse) for seat in range(deal.writers))
    shown = [clue for clue in clues if clues.count(clue) == 1]
    guess = yield from ask(deal.writers, GuesserView(clues=shown), answer_word)
    right = guess == deal.secret.lower()
    return Outcome(ending="found" if right else "missed", score=right, clues=clues, shown=shown, guess=guess)


def read_clue(secret: str, reply: str) -> str:
    clue = answer_word(reply)
    if secret.lower() in clue:
        raise Illegal("A clue may not contain the secret word.")
    return clue


def random_bot(view: WriterView | GuesserView, rng: Random) -> str:
    secret = view.secret if isinstance(view, WriterView) else None
    return rng.choice([word for word in ASSOCIATIONS if not secret or secret not in word])


def anchor(known: slice, view: WriterView | GuesserView, rng: Random) -> str:
    """`known` says which of each word's associations this anchor has."""
    if isinstance(view, GuesserView):
        return max(ASSOCIATIONS, key=lambda word: sum(clue in ASSOCIATIONS[word][known] for clue in view.clues))
    return rng.choice(ASSOCIATIONS[view.secret][known]) if view.secret in ASSOCIATIONS else random_bot(view, rng)


def cancelled_rate(record: Record) -> tuple[int, int] | None:
    if record.ending == "forfeit":
        return None
    outcome = Outcome.model_validate(record.outcome)
    return len(outcome.clues) - len(outcome.shown), len(outcome.clues)


GAME = Game(
    name="oneclue",
    version=2,
    summary="Writers each give a one-word clue to a secret word. Equal clues cancel, and a guesser sees the rest.",
    roles=lambda settings: ["writer"] * settings.writers + ["guesser"],
    settings=Settings,
    instance=Deal,
    outcome=Outcome,
    deal=deal,
    play=play,
    bots={"random": random_bot, "anchor-a": partial(anchor, slice(None)), "anchor-b": partial(anchor, slice(2, None))},
    metrics=[Metric("cancelled_rate", cancelled_rate, summary="clues that cancelled")],
    max_moves=lambda settings: 1,
)


@hookimpl
def coopbench_games() -> list[Game]:
    return [GAME]
