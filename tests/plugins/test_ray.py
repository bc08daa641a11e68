import os
import signal
import socket
from pathlib import Path

import pytest
import ray

import coopbench
from stock import SHORT, results


@pytest.fixture(scope="module")
def cluster():
    """A cluster on loopback, which claims two GPUs."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    yield ray.init("local", num_cpus=2, num_gpus=2, include_dashboard=False, _node_ip_address="127.0.0.1").address_info[
        "address"
    ]
    ray.shutdown()


def test_with_a_worker_killed_the_episodes_equal_those_of_one_process(cluster, server, tmp_path, caplog):
    def connect(model, options, notes=tmp_path, registry=coopbench.Registry):
        (notes / f"{os.getpid()}.loaded").write_text(os.environ.get("CUDA_VISIBLE_DEVICES", ""))
        return registry().backends["local"].connect(model, options)

    backend = coopbench.Backend(
        name="heavy", summary="", connect=connect, options=coopbench.ServerOptions, in_process=True
    )
    arguments = {"players": server.player(backend="heavy"), "episodes": 40, "settings": SHORT, "concurrency": 6}
    arguments["registry"] = coopbench.Registry(backend)
    alone = results(coopbench.run("gbs", **arguments, out="alone"))
    Path(f"{os.getpid()}.loaded").unlink()
    workers = []

    def kill_one(done, planned):
        if done == 10:
            workers.extend(path for path in tmp_path.glob("*.loaded") if int(path.stem) != os.getpid())
            os.kill(int(workers[0].stem), signal.SIGKILL)

    server.delay = 0.02
    server.loads.clear()
    assert (
        results(coopbench.run("gbs", **arguments, executor=f"ray/{cluster}", progress=kill_one, out="spread")) == alone
    )
    assert sorted(path.read_text() for path in workers) == ["0", "1"]
    assert "a Ray worker was lost" in caplog.text
    assert sorted(server.loads)[-10] <= 6  # the server still counts the few calls of the killed worker


def test_the_budget_and_a_providers_faults_hold_for_the_whole_cluster(cluster, server):
    player = server.player(options="price_in=1000,price_out=10000")
    run = coopbench.run("codenames", players=player, episodes=5, max_cost=1.1, executor=f"ray/{cluster},workers=2")
    assert len(server.requests) == 6
    server.respond = lambda request: (401, "no")
    run = coopbench.run("codenames", players=player, episodes=5, executor=f"ray/{cluster}")
    assert "the key or access was refused" in next(iter(run.unfinished))


def test_more_gpus_than_the_cluster_has_are_refused(cluster, server):
    with pytest.raises(coopbench.UsageError, match="has 2 GPUs"):
        coopbench.run("codenames", players=server.player(), executor=f"ray/{cluster},workers=3,gpus=1")


def test_an_address_where_no_cluster_answers_is_given_up(cli, server, monkeypatch):
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        done = cli("run", "codenames", "-p", server.player(), "--ray", address, status=2)
    assert f"cannot join the Ray cluster at {address}" in done.stderr
    assert not server.requests
