"""Calls in flight. Replies take turns of the event loop, not seconds, so a busy machine sees the same loads."""

import asyncio

import coopbench
from coopbench import Backend, Player, ProviderError, Registry, Reply
from stock import SHORT


class Counting(Player):
    def __init__(self, limited_calls):
        self.limited_calls, self.in_flight, self.loads = limited_calls, 0, []

    async def reply(self, request):
        self.in_flight += 1
        self.loads.append(self.in_flight)
        refused = len(self.loads) < self.limited_calls and self.in_flight > 2
        for _ in range(50):
            await asyncio.sleep(0)
        self.in_flight -= 1
        if refused:
            raise ProviderError.from_http(429, "slow")
        return Reply(text="25")


def loads(concurrency, options="", limited_calls=0):
    player = Counting(limited_calls)
    registry = Registry(Backend(name="counting", summary="counts its calls", connect=lambda *_: player))
    arguments = {"partners": "self", "episodes": 40, "settings": SHORT, "concurrency": concurrency}
    assert coopbench.run("gbs", players=f"counting/m,{options}", registry=registry, **arguments).complete
    return player.loads


def test_concurrency_eases_off_under_a_rate_limit_and_recovers(monkeypatch):
    monkeypatch.setattr("coopbench.models.retries.FIRST_WAIT", 0)
    seen = loads(12, limited_calls=60)
    assert max(seen[:15]) == max(seen[60:]) == 12
    assert max(seen[45:60]) <= 4


def test_calls_in_flight_are_limited_for_the_run():
    assert max(loads(5)) == 5


def test_calls_in_flight_are_limited_for_a_player():
    assert max(loads(5, "concurrency=2")) == 2
