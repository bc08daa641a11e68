"""A study on a bad day, through nginx.

People leave and click twice, phones sleep, the model fails, and the server is killed twice.
The tests run a short one. For the whole, in an empty folder: python tests/bad_day.py
"""

import asyncio
import csv
import signal
import sys
import time
from collections import Counter
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from random import Random

import aiohttp

import coopbench
from coopbench.store.folder import Folder
from servers import ChatServer, error
from studies import Served, nginx

EPISODES = 2


class Worker:
    """Does what the page does, and what a person does with it."""

    def __init__(self, number, url, patience):
        self.id, self.url, self.rng = f"worker{number:04}", url, Random(number)
        self.stays_for = self.rng.uniform(0, 6) if number % 5 == 0 else None
        self.clicks = 2 if number % 3 == 0 else 1
        self.is_patient, self.thinks = number % 2 == 0, min(1.5, patience / 5)
        self.naps = number % 4 == 1
        self.patience, self.slept = patience, 0
        self.token, self.name, self.code, self.known_gone = "", None, None, None
        self.results, self.polled = {}, None

    async def visit(self, after):
        await asyncio.sleep(after)
        async with aiohttp.ClientSession() as self.session:
            body = {"worker": self.id, "consent": True}
            answers = await asyncio.gather(*(self.insist("join", body) for _ in range(self.clicks)))
            (self.token,) = {answer["token"] for answer in answers}
            self.name = (await self.insist("state"))["name"]
            with suppress(TimeoutError):
                async with asyncio.timeout(self.stays_for), asyncio.TaskGroup() as self.hands:
                    await self.follow()
                return
        # A page that closes between two requests leaves no sign, and is missed only after a few seconds.
        self.known_gone = time.time() + (1 if self.polled and time.time() - self.polled > 0.5 else 4)

    async def follow(self):
        seen, acted = "", None
        while True:
            self.polled = time.time()
            state = await self.insist(f"state?seen={seen}")
            seen, self.polled = state["version"], None
            assert state["phase"] != "absent" or self.slept, f"{self.id} stayed, and was sent away"
            if self.naps and self.slept < 2 and state["phase"] == "playing" and state["sent"]:
                # The first nap is a short one. The second outlasts their turn, so they are told, and go on.
                self.slept += 1
                await asyncio.sleep(self.patience * (0.5 if self.slept == 1 else 1.5))
                seen = ""
                continue
            if state["phase"] == "done" or state.get("code"):
                self.code = state["code"]
                return
            if state["phase"] == "result":
                self.results[state["page"]] = state["score"]
            step = state["page"], state.get("turn"), state["may_stop"], state.get("may_return")
            if step != acted or state.get("turn") or state.get("may_return"):
                acted = step
                self.hands.create_task(self.act(state))

    async def act(self, state):
        await asyncio.sleep(self.rng.uniform(0.1, self.thinks))
        for _ in range(self.clicks):
            if state.get("turn"):
                await self.insist("move", {"turn": state["turn"], "text": str(self.rng.randint(15, 35)), "check": True})
            elif state["phase"] == "result" or state.get("may_return"):
                await self.insist(f"proceed?from={state['page']}", {})
            elif state["may_stop"] and not self.is_patient:
                await self.insist("stop", {})

    async def insist(self, path, body=None):
        while True:
            method, headers = "GET" if body is None else "POST", {"Authorization": f"Bearer {self.token}"}
            with suppress(aiohttp.ClientError):
                async with self.session.request(
                    method, f"{self.url}api/{path}", json=body, headers=headers
                ) as response:
                    if response.status < 500 and response.status != 429:
                        return await response.json()
            self.polled = None
            await asyncio.sleep(0.5)


def bad_day(people, seconds, outage, patience):
    """Run it, check it, and return the workers and the export's rows."""
    Path("consent.txt").write_text("We store your moves.")
    with ChatServer() as model:
        seats = "--seat", "human", "--seat", "human", "--seat", model.player(options="attempts=4")
        flags = "--episodes", EPISODES, "--participants", people, "--patience", patience, "--consent", "consent.txt"
        site = Served(["gbs", *seats, "--set", "games=1", "--set", "max_rounds=3", *flags, "--completion-code", "C0DE"])
        with nginx(site.url) as url:
            workers = [Worker(number, url, patience) for number in range(people)]
            asyncio.run(_happen(workers, site, model, seconds, outage, patience))
            time.sleep(patience + 4)  # until the last leaver has been missed
        site.stop()
    rows = {row["worker"]: row for row in csv.DictReader(coopbench.export("out", format="participants"))}
    _check(workers, rows)
    return workers, rows


async def _happen(workers, site, model, seconds, outage, patience):
    async def fail():
        await asyncio.sleep(0.3 * seconds)
        model.respond = lambda request: error(503, "overloaded")
        await asyncio.sleep(outage)
        model.respond = model.answer

    async def kill(after, down):
        await asyncio.sleep(after)
        await asyncio.to_thread(site.restart, down)

    visits = [worker.visit(Random(worker.id).uniform(0, seconds)) for worker in workers]
    await asyncio.gather(*visits, fail(), kill(0.15 * seconds, 0), kill(0.8 * seconds, 1.2 * patience))


def _check(workers, rows):
    assert len(list(coopbench.export("out", format="participants"))) == 1 + len(workers)
    assert rows.keys() == {worker.id for worker in workers}
    records = list(coopbench.load("out"))
    played = Counter(name for record in records for name in record.players)
    for worker in workers:
        row = rows[worker.id]
        assert (row["participant"], row["consent"]) == (f"human/{worker.name}", "True")
        assert int(row["games"]) == played[row["participant"]] <= EPISODES and row["ended"]
        if worker.known_gone is None:
            scores = [score for score in worker.results.values() if score is not None]
            assert (worker.code, row["earned_code"]) == ("C0DE", "True"), row
            assert int(row["games"]) == len(scores) or worker.slept, row
        elif row["earned_code"] == "True":
            assert row["status"] == "done" and row["reason"], row

    gone = {f"human/{worker.name}": worker.known_gone for worker in workers if worker.known_gone}
    seatings = [entry for entry in Folder("out").study() if entry.kind == "seated"]
    for seated in seatings:
        assert len(set(seated.players)) == 3
        assert all(seated.time.timestamp() < gone[name] for name in gone.keys() & seated.players), seated
    verified = coopbench.verify("out")
    assert verified.ok, verified.problems
    assert verified.replayed + verified.abandoned == len(seatings)
    assert 2 * verified.abandoned == sum(int(row["abandoned"]) for row in rows.values())
    assert not any("worker0" in path.read_text() for path in Path("out").iterdir())


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.default_int_handler)  # in a script's background job, the server would ignore it
    began = datetime.now()
    workers, rows = bad_day(int(sys.argv[1]) if sys.argv[1:] else 200, seconds=180, outage=60, patience=20)
    print(f"{sum(each.known_gone is None for each in workers)} of {len(workers)} stayed, in {datetime.now() - began}")
    print(
        f"{sum(each.slept > 0 for each in workers)} phones slept, and {sum(each.slept > 1 for each in workers)} twice"
    )
    print(Counter((row["status"], row["reason"], row["earned_code"]) for row in rows.values()), coopbench.verify("out"))
