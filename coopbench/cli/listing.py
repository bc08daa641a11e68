"""What `list` and `--dry-run` print."""

import textwrap
from collections.abc import Iterator

from ..contracts.data import printable
from ..contracts.game import Game
from ..contracts.record import LONGEST_LIST
from ..records.running import Run
from ..registry import Registry


def listing(registry: Registry) -> Iterator[str]:
    yield "Games\n"
    for game in registry.games:
        yield from _game(game)
    yield "\nBack ends\n"
    yield _entry("bot", "a game's own bots: bot/NAME")
    for backend in registry.backends:
        yield _entry(backend.name, f"{backend.summary}. Options: {', '.join(backend.options.model_fields)}")
    for title, parts in (("Metrics", registry.metrics), ("Analyses", registry.analyses)):
        yield f"\n{title}\n"
        yield from (_entry(f"{part.game or 'any game'}: {part.name}", part.summary, 34) for part in parts)
    for title, catalog in (
        ("Validators", registry.validators),
        ("Embedders", registry.embedders),
        ("Importers", registry.importers),
        ("Executors", registry.executors),
    ):
        yield f"\n{title}\n"
        yield from (_entry(part.name, part.summary) for part in catalog)
    if registry.failures:
        yield "\nPlugins that failed\n"
        yield from (f"  {printable(failure.package)}: {printable(failure.cause)}\n" for failure in registry.failures)


def _game(game: Game) -> Iterator[str]:
    bots = ", ".join(f"bot/{name}" for name in game.bots) or "none"
    yield _entry(game.name, f"{game.summary} Version {game.version}; {game.episodes} episodes a team. Bots: {bots}.")
    for name, field in game.settings.model_fields.items():
        default = "(required)" if field.is_required() else field.get_default(call_default_factory=True)
        if isinstance(default, tuple | list):
            default = f"({len(default)} built in)" if len(default) > LONGEST_LIST else ",".join(map(str, default))
        yield _entry(f"  {name}={'' if default is None else default}", field.description or "", 28)


def _entry(name: str, text: str, width: int = 18) -> str:
    lead = printable(f"  {name}  ".ljust(width))
    return (textwrap.fill(printable(text), 80, initial_indent=lead, subsequent_indent=" " * width) or lead) + "\n"


def dry_run(run: Run) -> Iterator[str]:
    yield f"{'Game':<10}  {'Protocol':<12}  Episodes  Finished  Most calls  Team\n"
    for team in run.teams:
        calls = "unknown" if team.most_calls is None else f"{team.most_calls:,}"
        counts = f"{team.planned:>8,}  {team.finished:>8,}  {calls:>10}"
        yield printable(f"{team.game:<10}  {team.protocol}  {counts}  {', '.join(team.players)}\n")
    known = [team.most_calls for team in run.teams if team.most_calls is not None]
    calls = f"at most {sum(known):,} model calls{' besides those unknown' * (len(known) < len(run.teams))}"
    episodes = sum(team.planned for team in run.teams)
    yield f"\n{len(run.teams)} teams, {episodes:,} episodes, {calls}, into {run.folder}.\n"
    yield "That counts second tries after illegal replies, but not retries after a provider's faults.\n"
