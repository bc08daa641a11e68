"""The same work for each client: games of Word Sync, with 10 rounds of two calls at once."""

import asyncio
import os
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

ROUNDS = 10
MODELS = ("a", "b")
CALLS_A_GAME = len(MODELS) * ROUNDS
RULES = "You are playing a cooperative word game with a partner, and both say one word at the same time. " * 4
REMINDER = RULES[:100]
Chat = list[dict[str, str]]
Call = Callable[[str, Chat], Awaitable[str]]
"""From a model's name and its conversation to its reply."""


async def game(call: Call) -> None:
    """Make the calls of one game. The conversations grow each round, and no rule is checked."""
    chats: list[Chat] = [[{"role": "user", "content": RULES}] for _ in MODELS]
    used: list[str] = []
    for _ in range(ROUNDS):
        words = await asyncio.gather(*map(call, MODELS, chats))
        used += words
        for chat, mine, theirs in zip(chats, words, reversed(words), strict=True):
            prompt = f"Your partner said {theirs}. Used words, which you must not say again: {', '.join(used)}."
            chat += [{"role": "assistant", "content": mine}, {"role": "user", "content": f"{prompt} {REMINDER}"}]


async def games(call: Call, count: int, in_flight: int) -> None:
    """Play `count` games, with at most `in_flight` calls at once."""
    places = asyncio.Semaphore(in_flight // len(MODELS))

    async def one() -> None:
        async with places:
            await game(call)

    await asyncio.gather(*(one() for _ in range(count)))


def raw_aiohttp(url: str, count: int, in_flight: int) -> None:
    """Play with plain HTTP requests, which ask for no stream as ours do not, and no harness."""
    import aiohttp

    async def call(session: aiohttp.ClientSession, model: str, chat: Chat) -> str:
        async with session.post(f"{url}/chat/completions", json={"model": model, "messages": chat}) as response:
            return str((await response.json())["choices"][0]["message"]["content"])

    async def main() -> None:
        async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
            await games(partial(call, session), count, in_flight)

    asyncio.run(main())


def bare_litellm(url: str, count: int, in_flight: int) -> None:
    """Play through litellm, with no harness and no retries."""
    import litellm

    async def call(model: str, chat: Chat) -> str:
        reply = await litellm.acompletion(f"openai/{model}", chat, api_base=url, temperature=1.2, max_retries=0)
        return str(reply.choices[0].message.content)

    asyncio.run(games(call, count, in_flight))


def inspect_ai(url: str, count: int, in_flight: int) -> None:
    """Play as an Inspect task, with one sample a game. Raises `RuntimeError` if the task fails."""
    from inspect_ai import Task, eval
    from inspect_ai.dataset import Sample
    from inspect_ai.model import ChatMessageAssistant, ChatMessageUser, GenerateConfig, get_model
    from inspect_ai.solver import solver

    async def call(name: str, chat: Chat) -> str:
        model = get_model(f"openai-api/openai/{name}", base_url=url, config=GenerateConfig(max_connections=in_flight))
        kinds = {"user": ChatMessageUser, "assistant": ChatMessageAssistant}
        messages = [kinds[message["role"]](content=message["content"]) for message in chat]
        output = await model.generate(messages)
        return str(output.completion)

    async def solve(state: Any, generate: Any) -> Any:
        await game(call)
        return state

    make_solver = solver(name="sync")(lambda: solve)
    task = Task(dataset=[Sample(input="play") for _ in range(count)], solver=make_solver())
    with tempfile.TemporaryDirectory() as logs:
        (log,) = eval(task, model="mockllm/model", log_dir=logs, display="none", max_samples=in_flight // len(MODELS))
    if log.status != "success":
        raise RuntimeError(log.error)


def ours(backend: str, url: str, count: int, in_flight: int) -> None:
    """Play real, recorded games through `backend`. Raises `RuntimeError` if the run falls short of the work."""
    import coopbench

    seats = [f"{backend}/{model},base_url={url}" for model in MODELS]
    settings = {"max_rounds": ROUNDS, "validator": "none"}
    with tempfile.TemporaryDirectory() as out:
        run = coopbench.run("wordsync", seats=seats, episodes=count, settings=settings, concurrency=in_flight, out=out)
        if not run.complete or len(next(coopbench.load(run)).moves) != CALLS_A_GAME:
            raise RuntimeError(run.unfinished)


CLIENTS: dict[str, Callable[[str, int, int], None]] = {
    "aiohttp": raw_aiohttp,
    "litellm": bare_litellm,
    "inspect": inspect_ai,
    "local": partial(ours, "local"),
    "openai": partial(ours, "openai"),
}

if __name__ == "__main__":
    os.environ |= {"OPENAI_API_KEY": "unused", "LITELLM_LOCAL_MODEL_COST_MAP": "True", "LITELLM_MODE": "PRODUCTION"}
    client, url = CLIENTS[sys.argv[1]], sys.argv[2]
    count, in_flight = int(sys.argv[3]), int(sys.argv[4])
    client(url, 1, len(MODELS))  # imports and other first-time work are not what a call costs
    print("ready", flush=True)
    sys.stdin.read()
    cpu_start, wall_start = time.process_time(), time.perf_counter()
    client(url, count, in_flight)
    cpu_a_call = (time.process_time() - cpu_start) / (count * CALLS_A_GAME)
    print(cpu_a_call, time.perf_counter() - wall_start)
