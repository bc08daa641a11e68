"""The study's routes. Nothing here reads, keeps or logs an address."""

import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, Field, ValidationError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from ..contracts.asking import Illegal
from .participant import Participant
from .study import Study

Model = TypeVar("Model", bound=BaseModel)
LARGEST_BODY = 4096
STATIC = {"": "text/html", "study.js": "text/javascript", "study.css": "text/css"}
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Joining(BaseModel):
    """The body of `join`."""

    consent: bool = False


class Moving(BaseModel):
    """The body of `move`."""

    turn: str
    text: str = Field(max_length=500)


class Bucket:
    """Allows a burst of requests, and then so many a second."""

    def __init__(self, burst: int, rate: float) -> None:
        self._burst, self._rate = burst, rate
        self._left, self._when = float(burst), time.monotonic()

    def take(self) -> None:
        """Count a request, or refuse it with a 429."""
        now = time.monotonic()
        self._left, self._when = min(self._burst, self._left + (now - self._when) * self._rate), now
        if self._left < 1:
            raise HTTPException(429, "Too many requests. Please wait a moment.")
        self._left -= 1


class Site:
    """The page's files, and a route under /api/ for each of the coroutines below."""

    def __init__(self, study: Study) -> None:
        self._study, self._closing = study, False
        self._joins = Bucket(burst=200, rate=5)
        self._requests: defaultdict[str, Bucket] = defaultdict(lambda: Bucket(burst=100, rate=20))
        routes = [Route(f"/{name}", _file(name or "index.html", kind)) for name, kind in STATIC.items()]
        routes += [Route(f"/api/{each.__name__}", _json(each)) for each in (self.about, self.state)]
        routes += [
            Route(f"/api/{each.__name__}", _json(each), methods=["POST"])
            for each in (self.join, self.move, self.proceed)
        ]
        self.app = Starlette(routes=routes)

    def close(self) -> None:
        """Answer the pages that wait, and tell them to come back later."""
        self._closing = True
        for person in self._study.people.values():
            person.touch()

    async def about(self, request: Request) -> dict[str, Any]:
        """What a visitor is told before joining."""
        design = self._study.design
        return {
            "game": design.dealer.game.name,
            "summary": design.dealer.game.summary,
            "episodes": design.episodes,
            "consent": design.consent,
            "patience": design.patience if design.people > 1 else None,
            "open": self._study.admitting,
        }

    async def join(self, request: Request) -> dict[str, Any]:
        """Admit a person, and give them their token."""
        self._joins.take()
        if not (await _body(request, Joining)).consent and self._study.design.consent:
            raise HTTPException(400, "Please give your consent first.")
        if not self._study.admitting:
            raise HTTPException(403, "This study is taking no more participants.")
        return {"token": self._study.join()}

    async def state(self, request: Request) -> dict[str, Any]:
        """A person's page. If they have `seen` this version, wait a while for the next."""
        person, seen = self._person(request), request.query_params.get("seen", "")
        if seen == str(person.version):
            await person.change()
        return self._study.state(person)

    async def move(self, request: Request) -> dict[str, Any]:
        """Take a person's move."""
        person, move = self._person(request), await _body(request, Moving)
        try:
            taken = person.answer(move.turn, move.text)
        except Illegal as slip:
            raise HTTPException(422, f"{slip} Try again.") from None
        if not taken:
            raise HTTPException(409, "That turn is over.")
        return {}

    async def proceed(self, request: Request) -> dict[str, Any]:
        """Leave a result, or the lobby."""
        self._study.proceed(self._person(request))
        return {}

    def _person(self, request: Request) -> Participant:
        if self._closing:
            raise HTTPException(503, "The server is stopping.")
        person = self._study.participant(request.headers.get("authorization", "").removeprefix("Bearer "))
        if person is None:
            raise HTTPException(401, "You have not joined this study.")
        self._requests[person.name].take()
        return person


def _file(name: str, kind: str) -> Callable[[Request], Awaitable[Response]]:
    content = (Path(__file__).parent / "static" / name).read_bytes()

    async def endpoint(request: Request) -> Response:
        return Response(content, media_type=kind, headers=HEADERS)

    return endpoint


def _json(handler: Callable[[Request], Awaitable[dict[str, Any]]]) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        try:
            return JSONResponse(await handler(request), headers=HEADERS)
        except HTTPException as error:
            return JSONResponse({"error": error.detail}, error.status_code, HEADERS)
        except ClientDisconnect:
            return Response(status_code=400)

    return endpoint


async def _body(request: Request, model: type[Model]) -> Model:
    # Another site's page cannot send this type without the server's leave.
    if not request.headers.get("content-type", "").startswith("application/json"):
        raise HTTPException(415, "Send JSON.")
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > LARGEST_BODY:
            raise HTTPException(413, "That is too long.")
    try:
        return model.model_validate_json(body)
    except ValidationError:
        raise HTTPException(400, "That is too long, or not in the right form.") from None
