"""`verify`: check run folders offline."""

from ..checks.submission import name_clashes, suite_problems
from ..checks.verification import Verification, verify_folder
from ..errors import UsageError
from ..files import Location
from ..plan.suites import suite_orders
from ..registry import Registry
from ..store.folder import Folder


def verify(
    *folders: Location, suite: Location | None = None, seed: int | None = None, registry: Registry | None = None
) -> Verification:
    """Check records against the schemas, and replay them. This proves consistency, not who wrote the replies.

    With a `suite`, each folder must also be a complete run of it and nothing more, its bots must have played as they
    do, and no two folders may rank a player of one name. `seed` stands in place of the suite's.
    """
    if seed is not None and suite is None:
        raise UsageError("--seed is that of a suite, so it goes with --suite")
    registry, result = registry or Registry(), Verification()
    orders = None if suite is None else suite_orders(suite, {"seed": seed})
    sound = []
    for folder in map(Folder, folders):
        before, unfinished = len(result.problems), result.unfinished
        verify_folder(folder, registry, result)
        if orders and len(result.problems) == before:
            sound.append(folder)
            missing = [f"{result.unfinished - unfinished:,} episodes are planned, but missing"]
            found = missing if result.unfinished > unfinished else suite_problems(folder, orders, registry)
            result.problems += (f"{folder.path} is not a complete run of {suite}: {problem}" for problem in found)
    result.problems += name_clashes(sound)
    return result
