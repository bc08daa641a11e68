"""Codenames, one turn of it, after Knoche's "Evaluation of Large Language Models in Cooperative Language Games"."""

from coopbench import Game, Importer, hookimpl

from . import bots, importer, metrics, presentation, rules

GAME = Game(
    name="codenames",
    version=3,
    retired=dict.fromkeys([1, 2], "coopbench at commit 66d2c93"),
    summary="A spymaster sees which words on a board are targets, and gives a one-word clue and a number. "
    "A guesser, who sees only the board and the clue, names the words that it points to.",
    category="word",
    roles=("spymaster", "guesser"),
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
    panel_problem=lambda settings: bots.panel_problem(settings.words),
    episodes=200,
    temperature=0.0,
    max_moves=lambda settings: 1,
)


@hookimpl
def coopbench_games() -> list[Game]:
    return [GAME]


@hookimpl
def coopbench_importers() -> list[Importer]:
    return [importer.IMPORTER]
