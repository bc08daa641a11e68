"""Workers that each hold every model once. An episode stays with one worker, whose caches know it."""

import asyncio
import logging
import math
from collections.abc import Callable
from typing import Any

import ray
from ray.exceptions import OutOfMemoryError, RayActorError, RayTaskError

from coopbench import Backend, Player, ProviderError, Record, Reply, Request, Usage, UsageError

Connect = Callable[[], Player]

START_SECONDS = 60
"""How long a run waits for all its workers. Those that start later join it then."""
CALLS_A_WORKER = 10_000
"""So many that the run's own limit on calls in flight is the one that counts."""
ALWAYS_RESTART = -1
OPTION_BOUND = 10_000
"""`workers` and `gpus` must be below this."""


class Worker:
    """A Ray actor that serves every model. A model is known by its number in `connectors`."""

    def __init__(self, connectors: list[Connect]) -> None:
        self._connectors = connectors
        self._players: dict[int, Player] = {}

    async def ready(self) -> None:
        """Returns once the worker has a place in the cluster."""

    async def reply(self, number: int, request: Request) -> Reply | ProviderError:
        """Ask a model, which is connected at its first call.

        A `ProviderError` is returned and not raised, so that Ray does not wrap it.
        """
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
    """The workers of one run. It joins Ray, unless this process has done so already.

    By default a worker gets a GPU if the cluster has any and a model runs in process.
    By default there are as many workers as the GPUs allow. Workers without a GPU number one a node.
    """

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
            wants_gpu = any(backend.in_process for backend, _ in models)
            gpus = 1 if cards and wants_gpu else 0
        if not count:
            cpu_nodes = sum("CPU" in node for node in nodes)
            count = math.floor(cards / gpus) if gpus else cpu_nodes
        if not count or count * gpus > cards:
            self._leave()
            raise UsageError(f"the Ray cluster has {cards:g} GPUs and {len(nodes)} nodes, too few for those workers")
        actor: Any = ray.remote(Worker)
        actor = actor.options(
            num_cpus=0,  # so that a worker never waits for one
            num_gpus=gpus,
            max_restarts=ALWAYS_RESTART,
            max_concurrency=CALLS_A_WORKER,
            scheduling_strategy="SPREAD",
        )
        connectors = [connect for _, connect in models]
        self.workers = [actor.remote(connectors) for _ in range(count)] if models else []
        self._starting = {worker.ready.remote(): worker for worker in self.workers}
        self._up: list[Any] = []
        self._users = len(models)
        ray.wait(list(self._starting), num_returns=len(self._starting), timeout=START_SECONDS)
        if not models:
            self._leave()

    def worker_for(self, episode: str) -> Any:
        """One of the workers that are up, or any worker if none is.

        An episode keeps its worker. Losing a worker moves only its episodes, and gaining one only those it takes.
        """
        self._admit_started()
        candidates = self._up or self.workers
        # Rendezvous hashing: each episode ranks the workers in an order of its own.
        return max(candidates, key=lambda worker: hash((episode, self.workers.index(worker))))

    def lost(self, worker: Any) -> None:
        """Pass a worker over until Ray has started it again."""
        if worker in self._up:
            self._up.remove(worker)
            self._starting[worker.ready.remote()] = worker

    def release(self) -> None:
        """Count one model as closed. The last one stops the workers."""
        self._users -= 1
        if not self._users:
            for worker in self.workers:
                ray.kill(worker)
            self._leave()

    def _leave(self) -> None:
        if self._joined:
            ray.shutdown()

    def _admit_started(self) -> None:
        """Count as up the workers that have started. It waits for none."""
        if not self._starting:
            return
        answered, _ = ray.wait(list(self._starting), num_returns=len(self._starting), timeout=0)
        for ready in answered:
            worker = self._starting.pop(ready)
            try:
                ray.get(ready)
                self._up.append(worker)
            except RayActorError:
                self._starting[worker.ready.remote()] = worker


class StandIn(Player):
    """Plays in the run's process for a model that is on the workers."""

    def __init__(self, cluster: Cluster, number: int) -> None:
        self._cluster, self._number = cluster, number

    async def reply(self, request: Request) -> Reply:
        """Ask the episode's worker, and raise the model's `ProviderError` if it has one.

        A lost worker is a fault to retry. Any other exception on the worker stops the player.
        """
        worker = self._cluster.worker_for(request.episode)
        call = worker.reply.remote(self._number, request)
        try:
            result: Reply | ProviderError = await call
        except asyncio.CancelledError:
            ray.cancel(call)  # or the worker would go on writing
            raise
        except OutOfMemoryError:
            self._cluster.lost(worker)
            raise ProviderError(
                "Ray stopped a worker whose node ran out of memory", "slow_down", usage=Usage()
            ) from None
        except RayTaskError as error:
            raise ProviderError(f"on a Ray worker: {error.cause!r}", "stop_player") from None
        except RayActorError:
            self._cluster.lost(worker)
            raise ProviderError("a Ray worker was lost", usage=Usage()) from None
        if isinstance(result, ProviderError):
            raise result
        return result

    def finished(self, record: Record, verdict: str) -> None:
        """Tell the episode's worker, without waiting for it."""
        self._cluster.worker_for(record.id).finished.remote(self._number, record, verdict)

    async def close(self) -> None:
        self._cluster.release()


def _parse(spec: str) -> tuple[str, int, float | None]:
    """The address, the number of workers and the GPUs for each. If left out, the last two are 0 and None."""
    address, *pairs = spec.split(",")
    try:
        options = {}
        for pair in pairs:
            key, value = pair.split("=")
            options[key.strip()] = float(value)
        unknown = options.keys() - {"workers", "gpus"}
        in_range = all(0 <= number < OPTION_BOUND for number in options.values())
        if not address or unknown or not in_range:
            raise ValueError
    except ValueError:
        raise UsageError("write --ray as ADDRESS[,workers=N][,gpus=G], where ADDRESS may be auto") from None
    return address, int(options.get("workers", 0)), options.get("gpus")
