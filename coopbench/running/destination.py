"""Which folder a plan goes into, and opening it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import UsageError
from ..files.text import Location
from ..format.manifest import Manifest
from ..frozen import digest
from ..plan.plan import Plan
from ..records.folder import Folder
from ..records.progress import Progress
from ..records.writer import Writer, writing
from ..registry import Registry
from .compatibility import fit

RUNS = Path("runs")


def destination(plan: Plan, out: Location | None) -> Path:
    """`out`, or else the default folder. Raises `UsageError` for one that holds a retired game."""
    path = default_folder(plan) if out is None else Path(out)
    held = Folder(path).manifest_or_empty()
    retired = _retired(held, plan.registry)
    if retired:
        raise UsageError(f"{path} {retired}. It can still be read; for new episodes, choose another --out")
    if out is None:
        newcomers = {name for name, player in plan.players.items() if player.connection and name not in held.players}
        _require_not_begun(plan, newcomers)
    return path


def default_folder(plan: Plan) -> Path:
    """Named for the protocols, so that the same command resumes and other settings start afresh."""
    games = {dealer.game.name for dealer in plan.dealers.values()}
    protocols = sorted(key for key, dealer in plan.dealers.items() if not dealer.protocol.control)
    return RUNS / f"{'-'.join(sorted(games))[:60]}-{digest(protocols)[:6]}"


@contextmanager
def opened(plan: Plan, path: Path) -> Iterator[Writer]:
    """Become the folder's only writer, once the plan is seen to fit. Nothing is written yet."""
    with writing(path) as writer:
        fit(plan, writer.before)
        yield writer


def inspected(plan: Plan, path: Path) -> Progress:
    """The same for a dry run, which only reads."""
    before = Progress(Folder(path))
    fit(plan, before)
    return before


def _retired(held: Manifest, registry: Registry) -> str | None:
    for protocol in held.protocols.values():
        release = registry.games.release_for(protocol.game, protocol.version)
        if release:
            return f"holds {protocol.versioned}, which is retired; {release} can go on with it"
    return None


def _require_not_begun(plan: Plan, newcomers: set[str]) -> None:
    """A new game or version changes a command's default folder, and its stopped run must not be paid for again."""
    games = {dealer.game.name: dealer.game.version for dealer in plan.dealers.values()}
    for file in sorted(RUNS.glob("*/run.json")) if newcomers else ():
        folder = Folder(file.parent)
        try:
            held = folder.manifest()
            if newcomers.isdisjoint(held.players) or not _is_earlier_run(held, games, plan.command):
                continue
            if sum(1 for _ in folder.records()) >= sum(team.size for team in held.teams):
                continue
        except UsageError:
            continue  # it is for `verify` to say what is wrong with another command's folder
        older = [each.versioned for each in held.protocols.values() if each.version != games[each.game]]
        naming = f", and name the game as {older[0]}" if older else ""
        how = _retired(held, plan.registry) or f"can be finished: add --out {folder.path}{naming}"
        raise UsageError(
            f"a stopped run of {min(newcomers & held.players.keys())} in {folder.path} {how}. "
            f"To begin afresh, add --out {default_folder(plan)}"
        )


def _is_earlier_run(held: Manifest, games: dict[str, int], command: str | None) -> bool:
    """Whether a folder has what this command meant before: older versions of its games, or fewer games."""
    versions = {each.game: each.version for each in held.protocols.values()}
    if not versions.keys() <= games.keys():
        return False
    was_typed_so = command is not None and any(team.command == command for team in held.teams)
    has_older = any(version < games[game] for game, version in versions.items())
    return has_older or (was_typed_so and len(versions) < len(games))
