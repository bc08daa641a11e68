"""Python functions and classes as players: naming and loading one, and calling it so that it cannot hold up a run."""

import asyncio
import inspect
import re
import secrets
import sys
import threading
import traceback
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from types import ModuleType
from typing import Any

from pydantic import Field

from ..api_keys import safe_message
from ..contracts.player import Options, Player, Reply, Request
from ..errors import UsageError, require_known
from ..files import read_text
from ..format.record import Record, Usage
from ..frozen import digest
from ..threads import in_thread
from .faults import ProviderError

PYTHON = "python"
_folders: set[Path] = set()
"""Those of all the agents' files that this process has run."""


class Agent:
    """A function or class together with a player's options: `Agent(my_agent, name="careful", timeout=60)`.

    Without options, the function or class can be passed to `run` as it is.
    """

    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        if not callable(function):
            raise UsageError(f"an agent is a function or a class, and not a {type(function).__name__}")
        self.function, self.options = function, options


class AgentError(ProviderError):
    """A fault of the agent's own code. It stops the episode, and is no provider's refusal."""

    def __init__(self, message: str) -> None:
        super().__init__(message, "refused", usage=Usage())


def unwrapped(function: Any) -> Any:
    """The function or class inside any `functools.partial`."""
    while isinstance(function, partial):
        function = function.func
    return function


def own_name(function: Any) -> str:
    inner = unwrapped(function)
    return str(getattr(inner, "__name__", type(inner).__name__)).strip("<>")


def source_hash(function: Any) -> str:
    """Of the file that defines it. Where there is none, as at a prompt, it is never the same twice."""
    inner = unwrapped(function)
    defined = inner if inspect.isroutine(inner) or inspect.isclass(inner) else type(inner)
    try:
        return digest(Path(inspect.getfile(inspect.unwrap(defined))).read_bytes().hex())
    except (OSError, TypeError):
        return secrets.token_hex(6)


def load_agent(where: str, modules: dict[Path, ModuleType]) -> Callable[..., Any]:
    """The function or class at `FILE.py:NAME`. Each file is run once, and then kept in `modules`."""
    file, _, name = where.rpartition(":")
    if not file.endswith(".py") or not name:
        raise UsageError(f"write an agent as {PYTHON}/FILE.py:NAME, where NAME is a function or class in that file")
    path = Path(file).expanduser().resolve()
    if path not in modules:
        modules[path] = _run(path, file)
    names: dict[str, Callable[..., Any]] = {key: each for key, each in vars(modules[path]).items() if callable(each)}
    require_known(f"function or class in {file}", name, names)
    return names[name]


def _run(path: Path, file: str) -> ModuleType:
    """From the source, since Python's cache would miss an edit made within the second."""
    source = read_text(file if Path(file).exists() else path)
    _require_own_neighbours(path, source)
    module = ModuleType(f"_agents_{digest(str(path))}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # dataclasses and pydantic look a class's module up there
    if str(path.parent) not in sys.path:
        sys.path.insert(0, str(path.parent))  # as for a script, so that it can import its neighbours
    try:
        exec(compile(source, path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise UsageError(safe_message(f"{file} raised {type(error).__name__}: {error}")) from None
    return module


def _require_own_neighbours(path: Path, source: str) -> None:
    """A process has one module of each name, so two agents' copies of `prompts.py` would be one."""
    imported = set(re.findall(r"(?m)^\s*(?:from|import)\s+(\w+)", source))
    for name in {each.stem for each in path.parent.iterdir()} & (imported | sys.modules.keys()):
        for other in _folders - {path.parent}:
            if all((each / f"{name}.py").exists() or (each / name).is_dir() for each in (other, path.parent)):
                raise UsageError(
                    f"the agents in {other} and {path.parent} each have a module {name}, and would get the same one. "
                    "Run them in separate commands, into the same --out"
                )
    _folders.add(path.parent)


class AgentOptions(Options):
    """Nothing can tell whether a function has changed, so its episodes are used again only under one `version`."""

    operational = Options.operational | {"version"}

    attempts: int = Field(default=1, ge=1, le=100)
    version: str | None = Field(default=None, coerce_numbers_to_str=True)
    model: str | None = None
    """What `request.call` calls. All other options but `version` are then that model's."""


class AgentPlayer(Player):
    """A function plays all seats. A class has memory: each seat of each episode gets an instance of its own."""

    reports_cost = True

    def __init__(self, agent: Callable[..., Any], options: AgentOptions) -> None:
        self.function, self.model = agent, options.model
        self.has_memory = isinstance(unwrapped(agent), type)
        self.can_remember = self.has_memory and hasattr(unwrapped(agent), "remember")
        self._instances: dict[tuple[str, int], Any] = {}
        self.has_version = options.version is not None
        self.revision = f"version {options.version}" if self.has_version else f"source {source_hash(agent)}"

    async def reply(self, request: Request) -> Reply:
        """The agent's reply. If it raises, only this episode stops, unless it has never replied."""
        said = await self._ask(request, lambda agent: agent(_copy(request)))
        if not isinstance(said, str | Reply):
            raise AgentError(f"it returned {type(said).__name__}, and not text or a Reply")
        return Reply(text=said) if isinstance(said, str) else said

    async def remember(self, request: Request, reply: Reply) -> None:
        """Tell a seat's instance of a move that it made before the run was stopped."""
        await self._ask(request, lambda agent: agent.remember(_copy(request), reply))

    def finished(self, record: Record, verdict: str) -> None:
        """Let go of the episode's instances."""
        for seat in range(len(record.players)):
            self._instances.pop((record.id, seat), None)

    async def _ask(self, request: Request, call: Callable[[Any], Any]) -> Any:
        if not self.has_memory:
            return await self._isolated(lambda: call(self.function))
        # It is put back only after a call that succeeds, since one that fails may leave its memory half changed.
        seat = request.episode, request.seat
        instance = self._instances.pop(seat, None)
        if request.move == 0:
            instance = await self._isolated(self.function)
        elif instance is None:
            raise AgentError("a call failed, so its memory is in doubt; the same command restores it")
        try:
            result = await self._isolated(lambda: call(instance))
        except ProviderError as error:
            if error.remedy != "refused":  # the agent itself asks to be tried again
                self._instances[seat] = instance
            raise
        self._instances[seat] = instance
        return result

    async def _isolated(self, work: Callable[[], Any]) -> Any:
        """Do the agent's work away from the run's loop, which must stay free to time it out."""
        result = await in_thread(lambda: _guarded(work))
        if inspect.isawaitable(result):
            return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(_awaited(result), _agents_loop()))
        return result


def reply_at_once(agent: Callable[..., Any], request: Request) -> str | Reply:
    """For a caller who waits anyway, and wants whatever the agent raises."""
    said = agent(_copy(request))
    if inspect.iscoroutine(said):
        said = asyncio.run_coroutine_threadsafe(said, _agents_loop()).result()
    if not isinstance(said, str | Reply):
        raise TypeError(f"{own_name(agent)} returned {type(said).__name__}, and not text or a Reply")
    return said


def _copy(request: Request) -> Request:
    """Agents often add to the messages, which must not change what the episode records."""
    return replace(request, messages=[message.copy() for message in request.messages])


def _guarded(work: Callable[[], Any]) -> Any:
    try:
        return work()
    except (Exception, SystemExit, asyncio.CancelledError) as error:
        raise _fault(error) from None


async def _awaited(result: Awaitable[Any]) -> Any:
    try:
        return await result
    except asyncio.CancelledError as error:
        task = asyncio.current_task()
        if task and task.cancelling():
            raise
        raise _fault(error) from None  # it came from within the agent, and must not cancel the run
    except (Exception, SystemExit) as error:
        raise _fault(error) from None


def _fault(error: BaseException) -> ProviderError:
    if isinstance(error, ProviderError):
        return error
    own = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename != __file__]
    place = f" (in {Path(own[0].filename).name}, line {own[0].lineno})" if own else ""
    return AgentError(f"it raised {type(error).__name__}{place}: {error}")


@cache
def _agents_loop() -> asyncio.AbstractEventLoop:
    """One for all async agents and all runs, since the clients that they share are tied to a loop."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop
