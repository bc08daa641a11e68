"""Which folder a plan goes into, and opening it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import UsageError, log
from ..files import Location
from ..format.manifest import Manifest
from ..frozen import digest
from ..plan.plan import Plan
from ..store.folder import Folder
from ..store.writer import Writer, writing
from .compatibility import fitted

RUNS = Path("runs")


def destination(plan: Plan, out: Location | None) -> Path:
    """`out`, or else the default folder. Raises `UsageError` for one that holds a retired game."""
    path = default_folder(plan) if out is None else Path(out)
    for protocol in Folder(path).manifest_or_empty().protocols.values():
        release = plan.registry.games.release_for(protocol.game, protocol.version)
        if release:
            raise UsageError(
                f"{path} holds {protocol.versioned}, which is retired; {release} can go on with it. It can still be "
                "read; for new episodes, choose another --out"
            )
    return path


def destination_of_run(plan: Plan, out: Location | None) -> Path:
    """The same; but never one in which an agent without a `version` has finished, since it may have changed since."""
    first = destination(plan, out)
    path, number = first, 1
    while True:
        held = Folder(path).manifest_or_empty()
        agents = [name for name, player in plan.players.items() if player.is_unversioned and name in held.players]
        finished = {record.id for record in Folder(path).records()} if agents else set()
        stale = [name for name in agents if not _has_stopped(name, plan, held, finished)]
        if not stale:
            for name in agents:
                log.warning("%s goes on where it stopped, since its source file is unchanged", name)
            return path
        models = (name for name, player in plan.players.items() if player.makes_calls and not player.agent)
        if out is not None or not held.players.keys().isdisjoint(models):  # whose episodes would be paid for again
            raise UsageError(
                f"{path} holds another {stale[0]}, or episodes that it finished earlier, and nothing can tell whether "
                "it has changed. Choose another --out or name=. To use an agent's episodes again, give it a version="
            )
        number += 1
        path = first.with_name(f"{first.name}-{number}")


def _has_stopped(agent: str, plan: Plan, held: Manifest, finished: set[str]) -> bool:
    """Whether the folder has this agent, from the same source, with unfinished episodes that the plan goes on with."""
    teams = (team for team in held.teams if agent in team.players and team.key in plan.teams)
    is_unfinished = any(held.episode_id(team, *each) not in finished for team in teams for each in team.episodes())
    return is_unfinished and held.players[agent].identity.revision == plan.players[agent].identity.revision


def default_folder(plan: Plan) -> Path:
    """Named for the protocols, so that the same command resumes and other settings start afresh."""
    games = {dealer.game.name for dealer in plan.dealers.values()}
    protocols = sorted(key for key, dealer in plan.dealers.items() if not dealer.protocol.control)
    return RUNS / f"{'-'.join(sorted(games))[:60]}-{digest(protocols)[:6]}"


@contextmanager
def opened(plan: Plan, path: Path) -> Iterator[tuple[Plan, Writer]]:
    """Become the folder's only writer, and get the plan as it fits there. Nothing is written yet."""
    with writing(path) as writer:
        yield fitted(plan, writer.before), writer
