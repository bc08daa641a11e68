"""Measure a hosted model's Adaptation on Kaggle Benchmarks' free quota.

In a new task's notebook there, install coopbench (`%pip install` and the address of your copy), and run this file as a
cell. It plays the Concierge of `standard`, which is 480 calls, and leaves a zipped run folder among the outputs.
If the day's quota runs out, keep the notebook's files and run it again the next day: it goes on where it stopped.
"""

import os
import re
import shutil
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import kaggle_benchmarks as kbench

import coopbench


def adaptation(llm: Any) -> tuple[float, float]:
    """How well a model learns a guest's tastes: 0 is ignoring the guest, and 1 is an ideal learner."""
    proxy = re.sub("/(openapi|genai)$", "", os.environ["MODEL_PROXY_URL"].rstrip("/")) + "/openapi"
    player = f"local/{llm.model},name={llm.model},base_url={proxy},api_key_env=MODEL_PROXY_API_KEY"
    name = re.sub(r"[^\w.-]", "-", llm.model)
    run = coopbench.run("concierge", suite="standard", players=player, concurrency=4, out=f"runs/{name}")
    print(coopbench.render(run, brief=True))
    if not run.complete:
        raise RuntimeError(f"run this again to finish it: {'; '.join(run.unfinished)}")
    # A packed copy does not hold the proxy's address.
    print("Download", shutil.make_archive(name, "zip", coopbench.pack(run, Path(mkdtemp()) / name)))
    (standing,) = coopbench.leaderboard(run).boards[0].players
    assert standing.adaptation is not None and standing.adaptation_interval
    low, high = standing.adaptation_interval
    return standing.adaptation, (high - low) / 2


kbench.task(name="coopbench: Adaptation")(adaptation).run(kbench.llm)
