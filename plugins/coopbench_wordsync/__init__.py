"""Word Synchronization, after Cazalets and Dambre's "Word Synchronization Challenge"."""

from coopbench import Game, Importer, hookimpl

from . import bots, importer, metrics, presentation, rules

GAME = Game(
    name="wordsync",
    version=3,
    retired=dict.fromkeys([1, 2], "coopbench at commit 66d2c93"),
    summary="Two players each say a word at the same time, round after round, and win when they say the same one. "
    "They lose if either repeats a word that was said before, or says one that does not exist.",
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
    stand_in=bots.unsure,
    references=bots.REFERENCES,
    panel_problem=bots.panel_problem,
    seatings=lambda settings: [[0]],  # the two seats are alike
    episodes=50,
    temperature=1.2,
    max_moves=lambda settings: settings.max_rounds,
)


@hookimpl
def coopbench_games() -> list[Game]:
    return [GAME]


@hookimpl
def coopbench_importers() -> list[Importer]:
    return [importer.IMPORTER]
