"""The study's routes. Nothing here reads, keeps or logs an address."""

import asyncio
import secrets
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Coroutine
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, Field, ValidationError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from ...contracts.answer_line import ANSWER_FORM
from ...contracts.asking import Illegal
from . import pages
from .games import doubt
from .roll import Person
from .study import Study

Model = TypeVar("Model", bound=BaseModel)
LARGEST_BODY, LONGEST_MOVE = 16_384, 2_000
_OWN = Path(__file__).parent / "static"
_CARDS = (Path(__file__).parents[2] / "report" / "assets").glob("cards.*")
"""A `Screen` is drawn in one way, here and in the report's replays."""
STATIC = {"": _OWN / "index.html", "overview": _OWN / "overview.html"}
STATIC |= {path.name: path for path in (*_OWN.glob("*.js"), *_OWN.glob("*.css"), *_CARDS)}
MEDIA_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css"}
RESEARCHER = "the researcher"
_ID = r"^[\w.:@-]{1,128}$"
"""Not `{{%PROLIFIC_PID%}}`: a link whose blanks were never filled would make everyone one person."""
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Joining(BaseModel):
    """The body of `join`. The same `worker`, or without one the same `key`, is the same person."""

    consent: bool = False
    worker: str | None = Field(default=None, pattern=_ID)
    submission: str | None = Field(default=None, pattern=_ID)
    key: str | None = Field(default=None, min_length=16, max_length=128)
    only_again: bool = False
    """To ask for the token of someone who has joined, and admit nobody."""


class Moving(BaseModel):
    """The body of `move`. With `check`, a move that looks like a slip is queried and not played."""

    turn: str
    text: str
    check: bool = False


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
        self._joins = Bucket(burst=1000, rate=20)
        self._requests: defaultdict[str, Bucket] = defaultdict(lambda: Bucket(burst=100, rate=20))
        routes = [Route(f"/{route}", _file(path), methods=["GET"]) for route, path in STATIC.items()]
        routes += [Route(f"/api/{each.__name__}", _json(each)) for each in (self.about, self.state, self.overview)]
        routes += [
            Route(f"/api/{each.__name__}", _json(each), methods=["POST"])
            for each in (self.join, self.move, self.working, self.proceed, self.stop)
        ]
        self.app = Starlette(routes=routes)

    @property
    def overview_path(self) -> str:
        """The researcher's page. Browsers send no fragment, so the secret is in no proxy's log."""
        return f"overview#{self._study.token_for(RESEARCHER)}"

    def close(self) -> None:
        """Answer the pages that wait, and tell them to come back later."""
        self._closing = True
        for participant in self._study.participants.values():
            participant.touch()

    async def about(self, request: Request) -> dict[str, Any]:
        return pages.about(self._study)

    async def overview(self, request: Request) -> dict[str, Any]:
        if not secrets.compare_digest(_token(request).encode(), self._study.token_for(RESEARCHER).encode()):
            raise HTTPException(401, "This page needs the researcher's link, which the server printed.")
        return pages.overview(self._study)

    async def join(self, request: Request) -> dict[str, Any]:
        """Admit a person unless they have joined before, and give them their token."""
        self._joins.take()
        study, body = self._study, await _body(request, Joining)
        token = study.token_for(f"worker {body.worker.lower()}" if body.worker else body.key and f"key {body.key}")
        if study.arrive(token):
            return {"token": token}
        if body.only_again:
            return {"token": None}
        if study.design.consent and not body.consent:
            raise HTTPException(400, "Please give your consent first.")
        if not study.is_admitting:
            raise HTTPException(403, "This study is taking no more participants.")
        study.join(token, body.worker, body.submission)
        return {"token": token}

    async def state(self, request: Request) -> dict[str, Any]:
        """A person's page. If they have `seen` this version, wait a while for the next."""
        person, seen = self._person(request), request.query_params.get("seen", "")
        participant = self._study.participants[person.name]
        if seen == str(participant.version):
            with participant.polling():
                is_there = await _unless_hung_up(request, participant.change(int(seen)))
            if not is_there:
                participant.hang_up()
                raise ClientDisconnect
            participant.hear()
        return pages.state(self._study, person)

    async def move(self, request: Request) -> dict[str, Any]:
        study, person, move = self._study, self._person(request), await _body(request, Moving)
        participant = study.participants[person.name]
        participant.work()
        if len(move.text) > LONGEST_MOVE:
            raise HTTPException(422, f"That is too long: a move may have {LONGEST_MOVE:,} characters.")
        try:
            if move.check and participant.request and move.turn == participant.turn:
                query = await doubt(study.design.dealer, study.runner.validators, participant.request, move.text)
                if query:
                    return {"query": query}
            taken = study.move(person, move.turn, move.text)
        except Illegal as slip:
            raise HTTPException(422, _for_people(slip)) from None
        if not taken:
            raise HTTPException(409, "That turn is over.")
        return {}

    async def working(self, request: Request) -> dict[str, Any]:
        """Hear that a person has touched their page, which gives them more time."""
        person = self._person(request)
        self._study.participants[person.name].work()
        return pages.clock(self._study, person)

    async def stop(self, request: Request) -> dict[str, Any]:
        """Take the code that has been offered, whatever has happened since."""
        self._study.stop(self._person(request))
        return {}

    async def proceed(self, request: Request) -> dict[str, Any]:
        """Leave the practice game or a result, or come back. `from` names the page, so a late click does nothing."""
        person, page = self._person(request), request.query_params.get("from")
        if page in (None, pages.page_name(self._study, person)):
            self._study.proceed(person)
        return {}

    def _person(self, request: Request) -> Person:
        if self._closing:
            raise HTTPException(503, "The server is stopping.")
        person = self._study.arrive(_token(request))
        if person is None:
            raise HTTPException(401, "You have not joined this study.")
        self._requests[person.name].take()
        return person


def _token(request: Request) -> str:
    return request.headers.get("authorization", "").removeprefix("Bearer ")


def _for_people(slip: Illegal) -> str:
    """The readers tell models how to mark an answer, which a person need not do."""
    wanted = str(slip).partition(f"{ANSWER_FORM} ")[2]
    return f"Please give {wanted}" if wanted else f"{slip} Try again."


async def _unless_hung_up(request: Request, waiting: Coroutine[Any, Any, None]) -> bool:
    """Wait, and say whether the page is still there."""

    async def hang_up() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass

    waited, hung_up = asyncio.create_task(waiting), asyncio.create_task(hang_up())
    try:
        done, _ = await asyncio.wait([waited, hung_up], return_when=asyncio.FIRST_COMPLETED)
        return hung_up not in done
    finally:
        waited.cancel()
        hung_up.cancel()


def _file(path: Path) -> Response:
    """A response is an application too, and can be sent any number of times."""
    return Response(path.read_bytes(), media_type=MEDIA_TYPES[path.suffix], headers=HEADERS)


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
    except ValidationError as error:
        if error.errors()[0]["loc"][:1] in (("worker",), ("submission",)):
            raise HTTPException(400, "This link has no valid id. Please open it from the site that sent you.") from None
        raise HTTPException(400, "That is too long, or not in the right form.") from None
