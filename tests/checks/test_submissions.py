"""Suites by name, `verify --suite`, and the public board's workflow, whose steps are run here as they are written."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest
import yaml

import coopbench
from coopbench import Agent, UsageError
from coopbench.format.record import checksum, seal
from coopbench.plan.suites import shipped_suites
from stock import ROOT

GAMES = coopbench.Registry().games


def careless(request):
    game = type(request.view).__module__.split(".")[0].removeprefix("coopbench_")
    return GAMES[game].bots["random"](request.view, Random(request.seed))


def submit(out, name, **arguments):
    return coopbench.run(
        **{"suite": "quick", **arguments}, players=Agent(careless, name=name, version=1), out=out
    ).folder


@pytest.fixture(scope="module")
def honest(tmp_path_factory):
    return {name: submit(tmp_path_factory.mktemp("run"), name) for name in ("first", "second")}


def problems(*folders, **arguments):
    return " ".join(coopbench.verify(*folders, suite="quick", **arguments).problems)


@pytest.mark.slow
@pytest.mark.parametrize("name", shipped_suites())
def test_each_shipped_suite_plans_by_name(name, server):
    assert all(team.most_calls for team in coopbench.run(suite=name, players=server.player(), dry_run=True).teams)


@pytest.mark.slow
def test_quick_is_the_start_of_standard_and_games_choose_among_a_suites_runs(honest):
    shutil.copytree(honest["first"], "out")
    player = Agent(careless, name="first", version=1)
    standard = coopbench.run(suite="standard", players=player, out="out", dry_run=True)
    assert {team.game for team in standard.teams} == {game.name for game in GAMES} - {"assign"}
    assert sum(team.finished for team in standard.teams) == len(list(coopbench.load("out")))
    part = coopbench.run("hanabi", suite="standard", players=player, out="out", dry_run=True)
    assert part.teams == tuple(team for team in standard.teams if team.game == "hanabi")
    with pytest.raises(UsageError, match="did you mean 'standard'"):
        coopbench.run(suite="standart")


@pytest.mark.slow
def test_only_a_whole_run_of_the_suite_and_nothing_more_passes(honest):
    assert problems(*honest.values()) == ""
    assert problems(coopbench.run(suite="quick", out="bots")) == ""
    assert "lacks" in " ".join(coopbench.verify(honest["first"], suite="standard").problems)
    assert "lacks 6 episodes of hanabi@2" in problems(submit("part", "part", games=["gbs", "duet"]))
    seeded = submit("seeded", "seeded", seed=7)
    assert "lacks" in problems(seeded) and problems(seeded, seed=7) == ""
    shutil.copytree(honest["first"], "more")
    submit("more", "first", suite=None, games="codenames", episodes=15)
    assert "6 episodes that are not the suite's" in problems("more")


def test_a_partner_that_was_made_to_play_better_is_caught_although_it_replays(honest):
    shutil.copytree(honest["first"], "out")
    records = list(coopbench.load("out"))
    old = next(each for each in records if each.players == ("first", "panel/minilm") and each.game == "codenames")
    (episode,) = coopbench.deal("codenames", [old.index], split="test")
    episode.submit(0, old.moves[0].reply)
    episode.submit(1, ", ".join(old.instance["targets"][: old.outcome["number"]]))
    better = episode.record()
    assert better.score > old.score
    taken = {name: getattr(better, name) for name in ("score", "result", "outcome", "events")}
    forged = old.model_copy(update={**taken, "metrics": {}})
    forged = forged.model_copy(update={"checksum": checksum(forged.events), "seal": seal(forged)})
    lines = [(forged if each is old else each).model_dump_json() + "\n" for each in records]
    Path("out/episodes.jsonl").write_text("".join(lines))
    assert coopbench.verify("out").ok
    assert f"in episode {old.id}, a bot's move" in problems("out")


@pytest.mark.slow
@pytest.mark.parametrize(("name", "problem"), [("First ", "both rank"), ("fіrst", "ASCII"), ("bot/expert", "not bot/")])
def test_a_name_that_could_be_taken_for_anothers_is_refused(honest, name, problem):
    assert problem in problems(honest["first"], submit("out", name))


def test_a_folder_cannot_split_the_partners_that_all_share(honest):
    shutil.copytree(honest["second"], "out")
    manifest = json.loads(Path("out/run.json").read_text())
    manifest["players"]["panel/minilm"]["models"] = ["other"]
    Path("out/run.json").write_text(json.dumps(manifest))
    assert "panel/minilm is a bot" in problems("out")


def git(*arguments):
    command = ["git", "-c", "user.name=t", "-c", "user.email=t@example.org", *arguments]
    return subprocess.run(command, check=True, cwd="lab", stdout=subprocess.PIPE, text=True).stdout.strip()


GH = """#!/bin/sh
case "$1" in
  repo) git clone --quiet --branch main ../lab . ;;
  pr) echo bob ;;
esac
"""


def pull_request(honest, change, reviewed="submission"):
    """The workflow's steps for a change by `bob`, on a board where `ann` has a row. `lab` stands for GitHub."""
    shutil.copytree(ROOT / "examples/board", "lab")
    shutil.copytree(honest["first"], "lab/submissions/ann/first")
    git("init", "-qb", "main"), git("add", "."), git("commit", "-qm", "Begin"), git("switch", "-qc", "submission")
    change(coopbench.pack(honest["second"], "lab/submissions/bob/second"))
    git("add", "."), git("commit", "-qm", "Submit"), git("update-ref", "refs/pull/1/head", "HEAD")
    here = Path.cwd()
    for folder in "runner", "temp", "bin":
        Path(folder).mkdir()
    Path("bin/gh").write_text(GH)
    Path("bin/gh").chmod(0o755)
    workflow = yaml.safe_load((ROOT / "examples/board/.github/workflows/board.yml").read_text())
    assert workflow[True].keys() == {"workflow_dispatch", "push"}  # YAML reads `on` as true
    variables = os.environ | {
        "PATH": os.pathsep.join([str(here / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]]),
        "SUITE": "quick",
        "NUMBER": "1",
        "COMMIT": git("rev-parse", reviewed),
        "RUNNER_TEMP": str(here / "temp"),
        "GITHUB_ENV": str(here / "temp/env"),
    }
    _, *steps = workflow["jobs"]["board"]["steps"]
    script = '\n. "$GITHUB_ENV"\n'.join(step["run"] for step in steps)
    return subprocess.run(["bash", "-e", "-c", script], cwd="runner", env=variables, capture_output=True, text=True)


@pytest.mark.slow
def test_the_workflow_merges_an_honest_submission_and_publishes_the_page(honest):
    done = pull_request(honest, lambda folder: None)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "submissions/bob/second/episodes.001.jsonl" in git("ls-tree", "-r", "--name-only", "main")
    assert git("ls-tree", "--name-only", "gh-pages").split() == [".nojekyll", "index.html"]
    assert all(f">{name}</button>" in git("show", "gh-pages:index.html") for name in honest)


def test_the_workflow_takes_only_the_commit_that_was_reviewed(honest):
    assert "has changed since" in pull_request(honest, lambda folder: None, reviewed="main").stdout


@pytest.mark.slow
def test_a_packed_folder_reads_as_its_original_does_and_can_grow(honest, monkeypatch):
    monkeypatch.setattr(sys.modules["coopbench.commands.pack"], "PART_BYTES", 200_000)
    packed = coopbench.pack(honest["first"], "packed")
    sizes = [path.stat().st_size for path in packed.glob("episodes*")]
    assert len(sizes) > 2 and max(sizes) <= 200_000 and problems(packed) == ""
    assert coopbench.render(packed, format="html") == coopbench.render(honest["first"], format="html")
    submit(packed, "first", suite=None, games="codenames", episodes=13)
    assert coopbench.verify(packed).replayed == coopbench.verify(honest["first"]).replayed + 2
    with pytest.raises(UsageError, match="exists already"):
        coopbench.pack(honest["first"], packed)


def rewrite(path, change):
    path.write_text(change(path.read_text()))


def lose_last_line(text):
    return "".join(text.splitlines(keepends=True)[:-1])


CHANGES = {
    "partial": (lambda folder: rewrite(folder / "episodes.001.jsonl", lose_last_line), "is planned, but missing"),
    "edited": (
        lambda folder: rewrite(
            folder / "episodes.001.jsonl", lambda text: text.replace('"score":0.0', '"score":1.0', 1)
        ),
        "its score is 1.0",
    ),
    "another's name": (lambda folder: (shutil.rmtree(folder), submit(folder, "first")), "both rank"),
    "another's folder": (lambda folder: shutil.rmtree("lab/submissions/ann"), "may only change"),
    "the workflow": (lambda folder: rewrite(Path("lab/.github/workflows/board.yml"), str.upper), "may only change"),
    "the suite": (lambda folder: Path("lab/quick").write_text('games = "gbs"'), "may only change"),
    "a link": (lambda folder: (folder / "waste.jsonl").symlink_to("run.json"), "may only change"),
}


@pytest.mark.slow
@pytest.mark.parametrize("kind", CHANGES)
def test_the_workflow_refuses_any_other(honest, kind):
    change, message = CHANGES[kind]
    done = pull_request(honest, change)
    assert done.returncode == 1 and message in done.stdout, done.stdout + done.stderr
    assert git("log", "--format=%s", "main") == "Begin" and "gh-pages" not in git("branch")
