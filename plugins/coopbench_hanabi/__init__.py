"""Hanabi, Antoine Bauza's card game, in which everyone sees every hand but their own."""

from coopbench import Game, Importer, hookimpl

from . import bots, metrics, presentation, rules
from .importer import IMPORTER

GAME = Game(
    name="hanabi",
    version=2,
    retired={1: "coopbench at commit 66d2c93"},
    summary="You see everyone's cards but your own. With a few hints, and three lives, you help each other to play "
    "the cards of five colours in order, from 1 to 5.",
    category="adapting",
    out_of=25,
    roles=lambda settings: ("player",) * settings.players,
    settings=rules.Settings,
    instance=rules.Deal,
    outcome=rules.Outcome,
    deal=rules.deal,
    play=rules.play,
    story=presentation.story,
    metrics=metrics.METRICS,
    analyses=metrics.ANALYSES,
    instructions=presentation.instructions,
    debrief=presentation.debrief,
    bots=bots.BOTS,
    population=bots.POPULATION,
    references=bots.REFERENCES,
    seatings=lambda settings: [[0]],
    history=False,
    episodes=40,
    max_moves=rules.most_turns,
    stand_in=bots.BOTS["adaptive"],
)


@hookimpl
def coopbench_games() -> list[Game]:
    return [GAME]


@hookimpl
def coopbench_importers() -> list[Importer]:
    return [IMPORTER]
