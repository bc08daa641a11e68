"""Which folder a command writes to. That folder in turn decides which versions of its games are planned."""

from collections.abc import Callable, Iterator
from pathlib import Path

from ..errors import UsageError, log
from ..files.text import Location
from ..format.manifest import Manifest
from ..frozen import digest
from ..plan.plan import Plan
from ..records.folder import Folder

RUNS = Path("runs")
Planner = Callable[[Manifest], Plan]
"""Makes a command's plan for a folder that holds this. It may be called for several folders."""


def plan_and_folder(planner: Planner, out: Location | None) -> tuple[Plan, Path]:
    """The plan for `out`; without it, for the folder that this command began, or else for a new one."""
    if out is not None:
        plan, path = planner(Folder(out).manifest_or_empty()), Path(out)
    else:
        begun = sorted(_begun(planner), key=lambda each: _preference(*each))
        plan = begun[-1][0] if begun else planner(Manifest())
        path = default_folder(plan)
    for notice in plan.versions.notices:
        log.warning("%s: %s", path, notice)
    return plan, path


def default_folder(plan: Plan) -> Path:
    """Named for the protocols, so that the same command resumes and other settings start afresh."""
    games = {dealer.game.name for dealer in plan.dealers.values()}
    return RUNS / f"{'-'.join(sorted(games))[:60]}-{digest(sorted(plan.dealers))[:6]}"


def _begun(planner: Planner) -> Iterator[tuple[Plan, Manifest]]:
    """The folders that this command would have named, had their games and versions been the installed ones."""
    for path in sorted(RUNS.glob("*/run.json")):
        try:
            held = Folder(path.parent).manifest()
        except UsageError as error:
            _require_unrelated(planner(Manifest()), path.parent, error)
            continue
        try:
            plan = planner(held)
        except UsageError:
            continue  # it is another command's, and a mistake in this one comes up again for a new folder
        if default_folder(plan) == path.parent and _goes_on(plan, held):
            yield plan, held


def _require_unrelated(plan: Plan, folder: Path, error: UsageError) -> None:
    """A folder that cannot be read may be this command's own, and starting afresh would pay for it all again."""
    makes_calls = any(player.connection for player in plan.players.values())
    if makes_calls and any(dealer.game.name in folder.name for dealer in plan.dealers.values()):
        raise UsageError(f"{error}. It may be this command's folder: mend or move it, or give --out") from None


def _goes_on(plan: Plan, held: Manifest) -> bool:
    """Whether the folder has work that this plan would do again. A newcomer has none, and gets the newest games."""
    called = {name for name, player in plan.players.items() if player.connection}
    if called:
        return not called.isdisjoint(held.players)
    return any(team.key in plan.teams for team in held.teams)


def _preference(plan: Plan, held: Manifest) -> tuple[bool, int]:
    """First the folder that this very command made, and then the one with the newest games."""
    made_it = any(team.command == plan.command for team in held.teams)
    return made_it, sum(dealer.game.version for dealer in plan.dealers.values())
