"""A `Host` as an OpenEnv environment. It needs the `openenv` extra."""

import asyncio
from contextvars import ContextVar
from functools import partial
from importlib.metadata import version
from typing import Any
from urllib.parse import urlsplit

from openenv.core.env_server import Action, Environment, Observation, State, create_fastapi_app
from openenv.core.env_server.types import EnvironmentMetadata
from pydantic import Field, JsonValue
from pydantic_core import to_jsonable_python
from starlette.datastructures import Headers
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from ..errors import UsageError, validated
from ..format.journal import Said
from ..format.record import Mark
from ..text import encodable
from .openenv_episodes import MOST_OPEN, NO_SCORE, Host, Visit, Wish

LARGEST_BODY = 4 * 2**20
_is_connected: ContextVar[bool] = ContextVar("is_connected", default=False)
"""Whether the client keeps a WebSocket. Over HTTP, OpenEnv makes an environment for each request and closes it."""


class Answer(Action):  # type: ignore[misc]  # OpenEnv has no types
    """A reply to the last observation."""

    reply: str = Field(
        coerce_numbers_to_str=True,  # verifiers sends a reply that is a number as one
        description="As it was written. Thinking in <think> tags is shown to no other seat.",
    )
    reasoning: str = Field(default="", description="It is recorded, and shown to no seat.")
    cut_off: bool = Field(default=False, description="Whether your token limit ended it. That costs a try.")
    ticket: str | None = Field(default=None, description="That of the observation. A WebSocket needs none.")


class Turn(Observation):  # type: ignore[misc]
    """A request for one seat's move, or the end of an episode."""

    ticket: str | None = Field(default=None, description="To answer with. Whoever has it can play this episode.")
    game: str | None = None
    seat: int | None = None
    role: str | None = None
    messages: list[dict[str, str]] = Field(default=[], description="The seat's conversation, as chat APIs take it.")
    view: JsonValue = Field(default=None, description="The same knowledge as data.")
    seed: int | None = Field(default=None, description="For sampling. Each try at an instance has its own.")
    temperature: float | None = Field(default=None, description="The game's suggestion.")
    ending: str | None = None
    marks: list[Mark | None] = Field(default=[], description="At the end, the mark of each reply that you gave.")
    problem: str | None = Field(default=None, description="Why it has ended without a reward.")
    left: int | None = Field(default=None, description="On the test split, how many of your episodes are unfinished.")


class _Environment(Environment):  # type: ignore[misc]
    """One client's connection. All its work is done on the server's loop, so it has only the async methods."""

    SUPPORTS_CONCURRENT_SESSIONS = True

    def __init__(self, host: Host, loop: asyncio.AbstractEventLoop) -> None:
        super().__init__()
        self._host, self._loop = host, loop
        self._ticket: str | None = None
        self._steps = 0

    async def reset_async(self, /, episode_id: str | None = None, **asked: Any) -> Turn:
        wish = validated(Wish, asked, "argument of reset")
        visit, player = await self._host.begin(wish, self._ticket)
        self._ticket, self._steps = None, 0
        return self._turn(visit) if visit else Turn(done=True, left=self._host.left(player))

    async def step_async(self, action: Answer, /, **_: Any) -> Turn:
        ticket = action.ticket or self._ticket
        said = Said(text=encodable(action.reply), reasoning=encodable(action.reasoning), cut_off=action.cut_off)
        self._steps += 1
        if ticket is None:
            return self._turn(await self._host.answer_again(said))
        visit = await self._host.answer(ticket, said)
        if not ticket.startswith(visit.secret):
            raise UsageError("another connection has taken this episode over")
        return self._turn(visit)

    def reset(self, *_: Any, **__: Any) -> Turn:
        raise NotImplementedError("OpenEnv calls reset_async")

    def step(self, *_: Any, **__: Any) -> Turn:
        raise NotImplementedError("OpenEnv calls step_async")

    @property
    def state(self) -> State:
        """It has nothing of the game, whose whole state is a secret."""
        return State(step_count=self._steps)

    def get_metadata(self) -> EnvironmentMetadata:
        games = ", ".join(dict.fromkeys(each.versioned for each in self._host.protocols))
        split = "test" if self._host.runs else "train"
        description = f"Cooperative games, on the {split} split: {games}."
        return EnvironmentMetadata(name="coopbench", description=description, version=version("coopbench"))

    def close(self) -> None:
        if self._ticket:
            self._loop.call_soon_threadsafe(self._host.release, self._ticket)

    def _turn(self, visit: Visit) -> Turn:
        visit.has_socket = _is_connected.get()
        if visit.has_socket:
            self._ticket = visit.ticket
        about = {"ticket": visit.ticket, "game": visit.job.dealer.game.name, "left": self._host.left(visit.player)}
        if visit.result:
            return Turn(
                done=True, reward=visit.result.score, ending=visit.result.ending, marks=visit.result.marks, **about
            )
        request = visit.request
        if request is None:
            return Turn(done=True, problem=NO_SCORE, **about)
        return Turn(
            seat=request.seat,
            role=request.role,
            messages=request.messages,
            view=to_jsonable_python(request.view, fallback=str),
            seed=request.seed % 2**31,
            temperature=request.temperature,
            **about,
        )


def application(host: Host) -> ASGIApp:
    """OpenEnv's own routes. Call it on the loop that will serve them."""
    environment = partial(_Environment, host, asyncio.get_running_loop())
    app = create_fastapi_app(environment, Answer, Turn, MOST_OPEN, env_name="coopbench", mode="simulation")
    app.add_exception_handler(UsageError, lambda request, error: JSONResponse({"detail": encodable(str(error))}, 400))
    return partial(_guarded, app)


async def _guarded(app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
    """Any site that the operator has open could reach loopback, and a browser then names that site."""
    headers = Headers(scope=scope)
    if "origin" in headers and urlsplit(headers["origin"]).netloc != headers.get("host"):
        await JSONResponse({"detail": "another site's page may not play here"}, 403)(scope, receive, send)
        return
    _is_connected.set(scope["type"] == "websocket")
    await RequestBodyLimitMiddleware(app, LARGEST_BODY)(scope, receive, send)
