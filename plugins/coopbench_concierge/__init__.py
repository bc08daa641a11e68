"""Concierge: book dinners for a guest whose tastes show only in how they react. Nothing but adapting earns a point."""

from coopbench import Game, hookimpl

from . import bots, metrics, presentation, rules

GAME = Game(
    name="concierge",
    summary="A concierge books dinners for a guest whom it has not met, and must learn the guest's tastes from how "
    "they react. Booking by chance scores 0.5.",
    category="adapting",
    has_adaptation=True,
    roles=("concierge", "guest"),
    seatings=lambda settings: [[rules.CONCIERGE]],
    settings=rules.Settings,
    instance=rules.Deal,
    outcome=rules.Outcome,
    deal=rules.deal,
    play=rules.play,
    max_moves=lambda settings: (settings.rounds, (settings.rounds - 1) * settings.evenings),
    episodes=60,
    bots=bots.BOTS,
    population=bots.POPULATION,
    references=bots.REFERENCES,
    secrets=lambda deal, seat: deal.tastes,
    story=presentation.story,
    metrics=metrics.METRICS,
    analyses=metrics.ANALYSES,
    instructions=presentation.instructions,
    debrief=presentation.debrief,
)


@hookimpl
def coopbench_games() -> list[Game]:
    return [GAME]
