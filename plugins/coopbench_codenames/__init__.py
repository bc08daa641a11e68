"""Codenames, one turn of it, after Knoche's "Evaluation of Large Language Models in Cooperative Language Games"."""

from coopbench import Analysis, Game, Importer, Metric, hookimpl

from . import analyses, bots, importer, metrics, rules

GAME = Game(
    name="codenames",
    version=1,
    summary="A spymaster sees which words on a board are targets, and gives a one-word clue and a number. "
    "A guesser, who sees only the board and the clue, names the words that it points to.",
    roles=("spymaster", "guesser"),
    settings=rules.Settings,
    instance=rules.Deal,
    outcome=rules.Outcome,
    deal=rules.deal,
    play=rules.play,
    bots=bots.BOTS,
    episodes=100,
    temperature=0.0,
    max_moves=lambda settings: 1,
)


@hookimpl
def coopbench_games() -> list[Game]:
    """Every released version of the game."""
    return [GAME]


@hookimpl
def coopbench_metrics() -> list[Metric]:
    """The figures on its boards."""
    return metrics.METRICS


@hookimpl
def coopbench_analyses() -> list[Analysis]:
    """Its part of the report."""
    return analyses.ANALYSES


@hookimpl
def coopbench_importers() -> list[Importer]:
    """People's turns from Cultural Codes."""
    return [importer.IMPORTER]
