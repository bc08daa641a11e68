"""The moves of an agent that calls a model. The agent asks, and the run makes each call, as it would any other."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import replace

from ..contracts.player import Message, Reply, Request
from ..format.record import AgentCall, Usage
from ..models.agents import AgentError
from ..models.budget import Budget
from ..text import encodable

Wish = tuple[list[Message], Future[Reply]]
"""Messages to send, and where the agent waits for the reply."""
COUNTS = ("input_tokens", "output_tokens", "reasoning_tokens", "cached_tokens", "cache_write_tokens", "cost", "seconds")


async def with_calls(
    think: Callable[[Request], Awaitable[Reply]],
    request: Request,
    ask: Callable[[list[Message]], Awaitable[Reply]],
    budget: Budget,
    seconds: float | None,
) -> Reply:
    """What an agent replies, when its `request.call` is answered by `ask`, one call at a time.

    A call's fault ends the move without reaching the agent, which might else play on and be scored for it.
    """
    loop, wishes, over = asyncio.get_running_loop(), asyncio.Queue[Wish | None](), Future[Reply]()

    def call(messages: Sequence[Message]) -> Reply:
        answer = Future[Reply]()
        loop.call_soon_threadsafe(wishes.put_nowait, (_checked(messages), answer))
        wait([answer, over], return_when=FIRST_COMPLETED)
        return (answer if answer.done() else over).result()

    thinking = asyncio.ensure_future(think(replace(request, call=call)))
    thinking.add_done_callback(lambda _: wishes.put_nowait(None))
    try:
        while wish := await _next(wishes, budget, seconds):
            messages, answer = wish
            answer.set_result(await ask(messages))
        return thinking.result()
    finally:
        thinking.cancel()
        over.set_exception(AgentError("the move has ended"))


async def _next(wishes: asyncio.Queue[Wish | None], budget: Budget, seconds: float | None) -> Wish | None:
    """Meanwhile the agent counts as a call in flight, so that Ctrl-C waits for a move whose calls are paid for."""
    budget.hold(0)
    try:
        async with asyncio.timeout(seconds):
            return await wishes.get()
    except TimeoutError:
        raise AgentError(f"it neither replied nor called its model within the timeout of {seconds} s") from None
    finally:
        budget.release(0)


def _checked(messages: Sequence[Message]) -> list[Message]:
    is_sound = all(
        each["role"] in ("system", "user", "assistant") and type(each["content"]) is str for each in messages
    )
    if not (is_sound and messages and messages[-1]["role"] == "user"):
        raise ValueError(
            "request.call takes messages with a role and text as their content, of which the last is the user's"
        )
    return [{"role": each["role"], "content": encodable(each["content"])} for each in messages]


def as_reply(call: AgentCall) -> Reply:
    return Reply(text=call.reply, reasoning=call.reasoning, cut_off=call.cut_off)


def most_spent(used: Sequence[Usage]) -> float:
    """With each call of unknown cost at its most."""
    return sum(each.cost or each.presumed or 0 for each in used)


def summed(used: Sequence[Usage]) -> Usage:
    """A move's, from its calls'. A count is unknown if any call's is."""
    if not used:
        return Usage(input_tokens=0, output_tokens=0, cost=0)
    counts = {name: [getattr(each, name) for each in used] for name in COUNTS}
    sums = {name: None if None in own else sum(own) for name, own in counts.items()}
    presumed = most_spent(used) if sums["cost"] is None else 0
    return used[-1].model_copy(update=sums | {"presumed": presumed or None})
