"""Duet: Codenames for two over many turns, by the rules of Vlaada Chvátil and Scot Eaton's Codenames Duet."""

from coopbench import Game, hookimpl
from coopbench_codenames.bots import panel_problem

from . import bots, metrics, presentation, rules

GAME = Game(
    name="duet",
    version=2,
    retired={1: "coopbench at commit 66d2c93"},
    summary="Each of you sees which words on a board your partner must find, and which would lose the game. "
    "You take turns to give a one-word clue and to guess, until you have found all 15 agents or time runs out.",
    category="word",
    roles=("player", "player"),
    settings=rules.Settings,
    instance=rules.Deal,
    outcome=rules.Outcome,
    deal=rules.deal,
    play=rules.play,
    story=presentation.story,
    metrics=metrics.METRICS,
    analyses=metrics.ANALYSES,
    instructions=presentation.instructions,
    doubt=presentation.doubt,
    debrief=presentation.debrief,
    bots=bots.BOTS,
    population=bots.POPULATION,
    references=bots.REFERENCES,
    panel_problem=lambda settings: panel_problem(settings.words),
    seatings=lambda settings: [[0]],
    history=False,
    episodes=40,
    max_moves=lambda settings: settings.turns + 1,
    stand_in=bots.BOTS["anchor-c"],
)


@hookimpl
def coopbench_games() -> list[Game]:
    return [GAME]
