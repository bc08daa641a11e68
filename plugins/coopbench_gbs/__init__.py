"""Group Binary Search, after Maini, Goldstone and Tiganj (arXiv 2604.02578)."""

from coopbench import Game, hookimpl

from . import bots, metrics, presentation, rules

GAME = Game(
    name="gbs",
    version=3,
    retired=dict.fromkeys([1, 2], "coopbench at commit 66d2c93"),
    summary="Each member of a group chooses a number from 0 to 50, without talking. The group wins when the sum "
    "equals a hidden target, and after each round hears whether it was too high or too low.",
    category="adapting",
    roles=lambda settings: ("player",) * settings.group_size,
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
    stand_in=bots.adaptive,
    references=bots.REFERENCES,
    seatings=lambda settings: [[0]],  # two copies of a player could do the work between them
    episodes=30,
    max_moves=lambda settings: settings.games * settings.max_rounds,
)


@hookimpl
def coopbench_games() -> list[Game]:
    return [GAME]
