"""Workers that each hold every model once. An episode stays with one worker, whose caches know it."""

import logging
import math
from collections.abc import Callable
from typing import Any

import ray
from ray.exceptions import RayActorError, RayTaskError

from coopbench import Backend, Player, ProviderError, Record, Reply, Request, UsageError

Connect = Callable[[], Player]


class Worker:
    def __init__(self, connectors: list[Connect]) -> None:
        self._connectors = connectors
        self._players: dict[int, Player] = {}

    async def ready(self) -> None:
        """Returns once the worker has a place in the cluster."""

    async def reply(self, number: int, request: Request) -> Reply | ProviderError:
        if number not in self._players:
            self._players[number] = self._connectors[number]()
        try:
            return await self._players[number].reply(request)
        except ProviderError as error:
            return error

    async def finished(self, number: int, record: Record, verdict: str) -> None:
        if number in self._players:
            self._players[number].finished(record, verdict)


class Cluster:
    def __init__(self, spec: str, models: list[tuple[Backend, Connect]]) -> None:
        address, count, gpus = _parse(spec)
        self._joined = not ray.is_initialized()
        if self._joined:
            try:
                ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
            except (ConnectionError, ValueError, RuntimeError) as error:
                raise UsageError(f"cannot join the Ray cluster at {address}: {error}") from None
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        cards = sum(node.get("GPU", 0) for node in nodes)
        if gpus is None:
            gpus = 1 if cards and any(backend.in_process for backend, _ in models) else 0
        count = count or (math.floor(cards / gpus) if gpus else sum("CPU" in node for node in nodes))
        if not count or count * gpus > cards:
            self.close([])
            raise UsageError(f"the Ray cluster has {cards:g} GPUs and {len(nodes)} nodes, too few for those workers")
        # Workers claim no CPU, so that they never wait for one; the limit on calls in flight is the run's.
        actor: Any = ray.remote(Worker)
        actor = actor.options(
            num_cpus=0, num_gpus=gpus, max_restarts=-1, max_concurrency=10_000, scheduling_strategy="SPREAD"
        )
        self.workers = [actor.remote([connect for _, connect in models]) for _ in range(count if models else 0)]
        self._starting = {worker.ready.remote(): worker for worker in self.workers}
        self._up: list[Any] = []
        self._users = len(models)
        ray.wait(list(self._starting), num_returns=len(self._starting), timeout=60)
        if not models:
            self.close([])

    def worker_for(self, episode: str) -> Any:
        """One of the workers that are up. Losing or gaining one moves no other worker's episodes."""
        for ready in (
            ray.wait(list(self._starting), num_returns=len(self._starting), timeout=0)[0] if self._starting else ()
        ):
            worker = self._starting.pop(ready)
            try:
                ray.get(ready)
                self._up.append(worker)
            except RayActorError:
                self._starting[worker.ready.remote()] = worker
        return max(self._up or self.workers, key=lambda worker: hash((episode, self.workers.index(worker))))

    def lost(self, worker: Any) -> None:
        """Pass a worker over until Ray has started it again."""
        if worker in self._up:
            self._up.remove(worker)
            self._starting[worker.ready.remote()] = worker

    def release(self) -> None:
        self._users -= 1
        if not self._users:
            self.close(self.workers)

    def close(self, workers: list[Any]) -> None:
        for worker in workers:
            ray.kill(worker)
        if self._joined:
            ray.shutdown()


class StandIn(Player):
    def __init__(self, cluster: Cluster, number: int) -> None:
        self._cluster, self._number = cluster, number

    async def reply(self, request: Request) -> Reply:
        worker = self._cluster.worker_for(request.episode)
        try:
            result: Reply | ProviderError = await worker.reply.remote(self._number, request)
        except RayTaskError as error:
            raise ProviderError(f"on a Ray worker: {error.cause!r}", "stop_player") from None
        except RayActorError:
            self._cluster.lost(worker)
            raise ProviderError("a Ray worker was lost") from None
        if isinstance(result, ProviderError):
            raise result
        return result

    def finished(self, record: Record, verdict: str) -> None:
        self._cluster.worker_for(record.id).finished.remote(self._number, record, verdict)

    async def close(self) -> None:
        self._cluster.release()


def _parse(spec: str) -> tuple[str, int | None, float | None]:
    address, *pairs = spec.split(",")
    try:
        options = {key.strip(): float(value) for key, value in (pair.split("=") for pair in pairs)}
        if (
            not address
            or options.keys() - {"workers", "gpus"}
            or not all(0 <= value < 10_000 for value in options.values())
        ):
            raise ValueError
    except ValueError:
        raise UsageError("write --ray as ADDRESS[,workers=N][,gpus=G], where ADDRESS may be auto") from None
    return address, int(options.get("workers", 0)), options.get("gpus")
