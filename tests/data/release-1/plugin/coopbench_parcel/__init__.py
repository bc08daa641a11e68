"""Parcel: a game as an outside author wrote it for the first release. It uses all four readers. Never edit it."""

from functools import partial

import coopbench
from coopbench import Game, Metric, ask, read_choices, read_number, read_word, read_word_and_number

FORMS = [
    "{}", "I'll go with {} this time.", "Sure!\n\n{}", "Hard to say.\nMy final answer is: **{}**", "So: {}",
    "\\boxed{{{}}}", "I choose {} because it fits.", "The one I want is **{}**.",
]  # fmt: skip


class Settings(coopbench.Settings):
    goods: coopbench.WordList = ("kettle", "lamp", "rug", "saddle", "vase")


class Deal(coopbench.Instance):
    goods: list[str]
    wanted: str
    count: int


class Slip(coopbench.View):
    step: str
    text: str

    def prompt(self):
        return f"{self.step}: {self.text}"


def deal(settings, rng):
    goods = rng.sample(settings.goods, 3)
    return Deal(goods=goods, wanted=rng.choice(goods), count=rng.randint(1, 9))


def play(deal):
    item, count = yield from ask(0, Slip(step="Order", text=f"{deal.wanted} {deal.count}"), read_word_and_number)
    (picked,) = yield from ask(1, Slip(step="Pick", text=item), partial(read_choices, options=deal.goods, most=1))
    packed = yield from ask(1, Slip(step="Pack", text=str(count)), partial(read_number, low=0, high=9))
    signed = yield from ask(0, Slip(step="Sign", text=picked), read_word)
    return coopbench.Outcome(ending="sent", score=((signed == deal.wanted) + (packed == deal.count)) / 2)


def careless(view, rng):
    return str(rng.randint(1, 9)) if view.step == "Pack" else view.text


GAME = Game(
    name="parcel",
    summary="A buyer orders, and a packer sends what was ordered.",
    roles=("buyer", "packer"),
    settings=Settings,
    instance=Deal,
    deal=deal,
    play=play,
    bots={"random": careless, "anchor-a": lambda view, rng: rng.choice(FORMS).format(view.text)},
    episodes=6,
)


@coopbench.hookimpl
def coopbench_games():
    return [GAME]


@coopbench.hookimpl
def coopbench_metrics():
    return [Metric("replies", lambda record: len(record.moves), game="parcel")]
