"""What a player is, and what plays it."""

import json
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, TypedDict
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, JsonValue, field_validator

from ..errors import UsageError
from ..format.identity import PlayerKind
from ..format.record import Record, Usage
from ..frozen import Frozen
from ..text import Text, encodable
from .asking import View

_LIMIT_FIELDS = ("max_tokens", "max_completion_tokens", "max_output_tokens", "num_predict", "n_predict")
_ANSWER: dict[str, Any] = {
    "type": "object",
    "properties": {
        "answer": {"type": "string", "description": 'What goes after "Answer:"; or a whole "Message:" line.'}
    },
    "required": ["answer"],
    "additionalProperties": False,
}
AnswerForm = Literal["text", "json", "tool"]


class Message(TypedDict):
    """One message of a seat's conversation, in the form that chat APIs take."""

    role: Literal["system", "user", "assistant"]
    content: str


def _without_a_model(messages: Sequence[Message]) -> "Reply":
    raise UsageError("request.call needs a model: give the agent one with model=BACKEND/MODEL")


@dataclass(slots=True)
class Request:
    """One seat's turn to reply."""

    episode: str
    seat: int
    role: str
    move: int
    """How many replies this seat has given in the episode."""
    messages: list[Message]
    """The seat's conversation; in a game without `history`, this turn's.

    It starts and ends with the user, but for a system message at the start if the player was given `system=`.
    """
    view: View
    parse: Callable[[str], object]
    """The game's parser, which raises `Illegal`. It lets a person mend a slip before it counts."""
    seed: int
    temperature: float | None
    alias: str = ""
    """In a run, a random name for this play of the episode. Unlike `episode`, it does not tell the instance."""
    is_private: bool = False
    """Whether the run's seed was set. A model or an agent is then given the alias as its `episode` too."""
    cap: int | None = None
    """Under `--max-cost`, the token limit to send in place of `max_tokens`, if the back end has a `lowest_cap`."""
    reasoning: Sequence[str] = ()
    """For a back end, what the seat itself thought before each of its replies so far."""
    call: Callable[[Sequence[Message]], "Reply"] = _without_a_model
    """For an agent: send any messages to its `model`, with the run's budget and retries, and wait for the reply."""

    def headers(self) -> dict[str, str]:
        """What lets a server tell its games apart, and a call that is tried again from a new move."""
        return {
            "X-Coopbench-Episode": self.alias,
            "X-Coopbench-Seat": str(self.seat),
            "X-Coopbench-Move": str(self.move),
        }

    def messages_with_reasoning(self) -> list[dict[str, Any]]:
        """For the models that must be sent their earlier reasoning, as `reasoning_content`."""
        messages: list[dict[str, Any]] = [dict(message) for message in self.messages]
        replies = [message for message in messages if message["role"] == "assistant"]
        for reply, thought in zip(reversed(replies), reversed(self.reasoning), strict=False):
            if thought:
                reply["reasoning_content"] = thought
        return messages


class Reply(Frozen):
    """What a player said. Reasoning and notes are recorded, and shown to no seat."""

    text: Text
    reasoning: Text = ""
    cut_off: bool = False
    """Whether the token limit ended it."""
    usage: Usage | None = None
    notes: JsonValue = None
    """Anything else to record, such as tool calls. What JSON cannot hold is recorded as its text."""

    @field_validator("notes", mode="before")
    @classmethod
    def _as_json(cls, notes: object) -> Any:
        text = json.dumps(notes, ensure_ascii=False, default=_plain)
        return json.loads(encodable(text), parse_constant=str)


def _plain(value: object) -> object:
    return value.model_dump() if isinstance(value, BaseModel) else str(value)


class Options(Frozen):
    """The `key=value` options of a player. A back end extends them with its own."""

    operational: ClassVar[frozenset[str]] = frozenset(
        {"name", "timeout", "attempts", "concurrency", "price_in", "price_out", "price_cached", "any_model"}
    )
    """The options that cannot change a reply. All the others identify the player."""

    name: str | None = None
    temperature: float | None = Field(default=None, ge=0)
    max_tokens: int | None = Field(default=None, ge=1)
    timeout: float | None = Field(default=300, gt=0)
    attempts: int = Field(default=8, ge=1, le=100)
    concurrency: int | None = Field(default=None, ge=1)
    price_in: float | None = Field(default=None, ge=0)
    price_out: float | None = Field(default=None, ge=0)
    price_cached: float | None = Field(default=None, ge=0)
    any_model: bool = False

    def chosen_limit(self) -> int | None:
        """The most tokens that the user allows a reply. A back end's own default is not their choice."""
        return self.max_tokens if "max_tokens" in self.model_fields_set else None


class ServerOptions(Options):
    """The options of a model behind an OpenAI-style API."""

    operational = Options.operational | {"base_url", "api_key_env"}

    timeout: float | None = Field(default=900, gt=0)
    base_url: str | None = None
    api_key_env: str | None = Field(default=None, pattern=r"^[A-Z0-9_]*(KEY|TOKEN|SECRET)[A-Z0-9_]*$")
    top_p: float | None = Field(default=None, gt=0, le=1)
    reasoning_effort: str | None = None
    answers: AnswerForm = "text"
    extra: dict[str, JsonValue] = {}

    @field_validator("base_url")
    @classmethod
    def _plain_url(cls, url: str) -> str:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("write it like http://127.0.0.1:8000/v1")
        if "…" in url:
            raise ValueError("put back the part of it that is left out of the stored command, as … shows")
        if "@" in parts.netloc or parts.query:
            raise ValueError("it may hold no password or query; name the key's variable with api_key_env")
        return url.rstrip("/")

    def chosen_limit(self) -> int | None:
        """`max_tokens`, or the same under a server's own name among the `extra` fields."""
        given = [self.extra.get(name) for name in _LIMIT_FIELDS]
        return next((limit for limit in given if isinstance(limit, int) and limit > 0), super().chosen_limit())

    def sampling(self) -> dict[str, JsonValue]:
        """The standard sampling fields that were set, but for the temperature, which each request has."""
        return self.model_dump(include={"max_tokens", "top_p", "reasoning_effort"}, exclude_none=True)

    def answer_form(self) -> dict[str, Any]:
        """The fields of a chat completion that ask for a reply in the form of `answers`."""
        if self.answers == "json":
            schema = {"name": "answer", "schema": _ANSWER, "strict": True}
            return {"response_format": {"type": "json_schema", "json_schema": schema}}
        if self.answers == "tool":
            function = {"name": "answer", "description": "Make your move.", "parameters": _ANSWER}
            return {"tools": [{"type": "function", "function": function}], "tool_choice": "required"}
        return {}

    def headers(self, key: str | None = None) -> dict[str, str]:
        """Those that carry the player's key, or else this one."""
        key = self.key() or key
        return {"Authorization": f"Bearer {key}"} if key else {}

    def key(self) -> str | None:
        """The value of the variable that `api_key_env` names."""
        if self.api_key_env is None:
            return None
        key = os.environ.get(self.api_key_env, "").strip()
        if not key:
            raise UsageError(f"{self.api_key_env} is not set in the environment")
        return key


class Player(ABC):
    """A connection to a model or a person. One object serves many seats at once, so it keeps no history."""

    price: tuple[float, float] | None = None
    """US dollars for a million input and output tokens, if known."""
    cache_rates: tuple[float, float] = (1, 1)
    """What input tokens cost when they are read from a cache and put into one, as multiples of their price."""
    highest_price: tuple[float, float] | None = None
    """The same as `price` at its dearest, if that depends on the tier, the length or the kind of token."""
    longest_reply: int | None = None
    """The most tokens that the model itself can write in a reply, whoever serves it, if known."""
    context: int | None = None
    """The same for a prompt and its reply together."""
    lowest_cap: int | None = None
    """If it sends `Request.cap`, the lowest that leaves the model to write as it otherwise would."""
    keeps_to_cap: bool = False
    """Whether the server is known never to bill beyond a cap. If not, the runner finds out."""
    reports_cost: bool = False
    """Whether each reply's usage has its cost, so that `--max-cost` needs no price."""
    may_truncate: bool = False
    """Whether the server may drop the start of a long conversation without a word. The runner then watches for it."""
    revision: str | None = None
    """Identifies the model in place of its name, where the name is only a path."""
    sends_reasoning: bool = False
    """Whether its calls hold `Request.reasoning`, which is then billed as input."""

    def require_key(self) -> None:  # noqa: B027
        """Raise `UsageError` if calls could not be made, as for want of a key. A dry run does not ask."""

    def cost(self, used: Usage) -> float | None:
        """US dollars for a call whose tokens are known, if `price` and `cache_rates` do not say all."""
        return None

    async def identify(self) -> str | None:
        """Any text that changes when other weights are served under this name, if that can be learnt for free.

        It is asked before the first call, and may set `longest_reply` and `context` too.
        """
        return None

    @abstractmethod
    async def reply(self, request: Request) -> Reply:
        """Make one attempt, or raise `ProviderError`. The runner owns time-outs and retries."""

    def waits(self, view: View) -> None:  # noqa: B027
        """For a person: see the table while another seat thinks."""

    def finished(self, record: Record, verdict: str) -> None:  # noqa: B027
        """Hear that an episode of this player's has ended; `verdict` says how, in words."""

    async def close(self) -> None:  # noqa: B027
        """Release what `reply` opened."""


@dataclass(frozen=True, kw_only=True)
class Backend:
    """Serves the players written `NAME/MODEL[,key=value...]`."""

    name: str
    summary: str
    connect: Callable[[str, Any], Player]
    """From MODEL and the options to a player. It makes no paid call, and may raise `UsageError`."""
    options: type[Options] = Options
    kind: PlayerKind = "model"
    prefixes: Callable[[], Collection[str]] | None = None
    """Further names that it serves, asked only when no back end has the name. MODEL then starts with it."""
    in_process: bool = False
    """Whether the model runs in this process, and so wants a GPU from an executor."""


@dataclass(frozen=True, kw_only=True)
class Executor:
    """Moves models' calls to other machines. The games, the journal and the limits stay with the run."""

    name: str
    summary: str
    place: Callable[[str, list[tuple[Backend, Callable[[], Player]]]], list[Player]]
    """From an address, and each model's back end and picklable connector, to a stand-in for each."""
