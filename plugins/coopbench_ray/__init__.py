"""A Ray cluster as the place where models run."""

import os
from collections.abc import Callable

from coopbench import Backend, Executor, Player, hookimpl, require_extra


def place(address: str, models: list[tuple[Backend, Callable[[], Player]]]) -> list[Player]:
    """Start workers for `models`, and return a stand-in for each model, in order.

    `address` is ADDRESS[,workers=N][,gpus=G]. The workers stop once every stand-in is closed.
    Raises `UsageError` if the cluster cannot be joined, or is too small.
    """
    require_extra("ray", "ray")
    # Ray reads these on import. Its defaults keep trying a wrong address for a quarter of an hour.
    os.environ.setdefault("RAY_NUM_REDIS_GET_RETRIES", "1")
    os.environ.setdefault("RAY_py_gcs_connect_timeout_s", "10")
    from .cluster import Cluster, StandIn

    cluster = Cluster(address, models)
    return [StandIn(cluster, number) for number in range(len(models))]


@hookimpl
def coopbench_executors() -> list[Executor]:
    summary = "a Ray cluster: --ray ADDRESS[,workers=N][,gpus=G] (needs the ray extra)"
    return [Executor(name="ray", summary=summary, place=place)]
