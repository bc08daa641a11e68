"""What `list` prints."""

import textwrap
from collections.abc import Iterator

from pydantic.fields import FieldInfo

from ..contracts.game import Game
from ..contracts.player import Options
from ..format.identity import LONGEST_LIST
from ..models.agents import PYTHON, AgentOptions
from ..plan.planner import bots_of
from ..plan.suites import shipped_suites
from ..plan.sweeps import SYSTEM
from ..registry import Registry
from ..text import printable


def installed_parts(registry: Registry) -> Iterator[str]:
    yield "Games\n"
    for game in registry.games:
        yield from _game(game, registry.games.versions(game.name)[:-1])
    yield "\nSuites\n"
    for name, path in shipped_suites().items():
        yield _entry(name, path.read_text("utf-8").splitlines()[0].removeprefix("# "), 20)
    yield "\nBack ends\n"
    yield _entry("bot", "a game's own bots: bot/NAME")
    yield _entry(PYTHON, f"your own function or class: python/FILE.py:NAME. Options: {_options(AgentOptions, 'model')}")
    for backend in registry.backends:
        yield _entry(backend.name, f"{backend.summary}. Options: {_options(backend.options, backend.kind)}")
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


def _options(options: type[Options], kind: str) -> str:
    return ", ".join(dict.fromkeys([*options.model_fields, *([SYSTEM] if kind == "model" else [])]))


def _game(game: Game, older: list[Game]) -> Iterator[str]:
    yield _entry(game.name, f"{game.summary} Version {game.version}; {_defaults(game)}")
    for name, field in game.settings.model_fields.items():
        yield _entry(f"  {name}={_default(field)}", field.description or "", 28)
    for old in reversed(older):
        yield _entry(f"{old.name}@{old.version}", f"An older version; {_defaults(old)}")


def _defaults(game: Game) -> str:
    models = f" Its panel is models: {', '.join(game.panel)}." if game.partners else ""
    return f"{game.episodes} instances by default. Bots: {', '.join(bots_of(game)) or 'none'}.{models}"


def _default(field: FieldInfo) -> object:
    default = "(required)" if field.is_required() else field.get_default(call_default_factory=True)
    if isinstance(default, tuple | list):
        return f"({len(default)} built in)" if len(default) > LONGEST_LIST else ",".join(map(str, default))
    return "" if default is None else default


def _entry(name: str, text: str, width: int = 18) -> str:
    lead = printable(f"  {name}  ".ljust(width))
    return (textwrap.fill(printable(text), 80, initial_indent=lead, subsequent_indent=" " * width) or lead) + "\n"
