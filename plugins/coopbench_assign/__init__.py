"""Assign, after a task in Lin et al., "Decision-Oriented Dialogue for Human-AI Collaboration"."""

from coopbench import Game, Importer, hookimpl

from . import bots, importer, metrics, presentation, prompts, rules

GAME = Game(
    name="assign",
    summary="Two chairs must give each of eight reviewers one of eight papers. Each knows only a part of who suits "
    "what, so they talk, and then agree on a proposal.",
    category="dialogue",
    roles=("chair", "chair"),
    settings=rules.Settings,
    instance=rules.Deal,
    outcome=rules.Outcome,
    deal=rules.deal,
    play=rules.play,
    story=presentation.story,
    metrics=metrics.METRICS,
    secrets=lambda deal, seat: prompts.both_sides(deal.known(1 - seat, scale=deal.scales[seat])),
    instructions=presentation.instructions,
    debrief=presentation.debrief,
    bots=bots.BOTS,
    population=bots.POPULATION,
    references=bots.REFERENCES,
    stand_in=bots.adaptive,
    seatings=lambda settings: [[0]],
    episodes=40,
    max_moves=rules.most_moves,
)


@hookimpl
def coopbench_games() -> list[Game]:
    return [GAME]


@hookimpl
def coopbench_importers() -> list[Importer]:
    return [importer.IMPORTER]
