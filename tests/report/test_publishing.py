import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

import coopbench
from coopbench.scoring.publishing import public_names, public_text
from servers import completion, error, legal_move

NAMES = ["my_model 100% R&D", "a#b$c{d}~e^f\\g [x]", "é名" + "very-long/" * 8]


@pytest.mark.parametrize("format", ["html", "md", "latex"])
def test_a_report_of_an_unfinished_run_holds_no_address_path_or_command(server, tmp_path, format):
    def respond(request):
        if len(server.requests) > 5:
            return error(401, f"no entry at {server.url}")
        status, body = completion(legal_move(request))
        return status, body | {"model": "/srv/secret-lab/weights"}

    server.respond = respond
    run = coopbench.run("codenames", players=server.player("/srv/secret-lab/m"), episodes=9, out=tmp_path / "hidden")
    assert server.url in coopbench.render(run) and "hidden" in coopbench.render(run)
    report = coopbench.render(run, format=format)
    for private in f"127.0.0.1:{server.server_port}", "secret-lab", str(tmp_path), "coopbench run":
        assert private not in report
    assert "5/18" in report


@pytest.mark.parametrize(
    ("text", "public"),
    [
        ("hf//home/me/my runs/final", "hf/…/final"),
        ("words is C:\\Users\\me\\words.txt", "words is …/words.txt"),
        ("base_url is https://gpu7.lab.example/v1, not http://[::1]:80.", "base_url is [address], not [address]."),
        ("at 10.0.0.7:8000 or gpu7.lab:8000", "at [address] or [address]"),
        ("ollama/qwen3:30b and bedrock/eu.mistral.large-v1:0", "ollama/qwen3:30b and bedrock/eu.mistral.large-v1:0"),
    ],
)
def test_addresses_and_folders_are_taken_out_and_models_names_are_not(text, public):
    assert public_text(text) == public


def test_checkpoints_in_different_folders_stay_apart():
    assert len(set(public_names(["hf//a/final", "hf//b/final"]).values())) == 2


def test_a_hyphen_in_a_models_name_is_no_minus_sign_in_latex(server):
    run = coopbench.run("codenames", players=server.player("gpt-4o-mini", options="name=small"), episodes=1)
    assert "gpt-4o-mini" in coopbench.render(run, format="latex")


def test_the_latex_tables_compile_whatever_is_in_the_names(server, cli):
    if not (shutil.which("pdflatex") or os.environ.get("CI")):
        pytest.skip("needs pdflatex")
    players = [server.player(options=f"name={name}") for name in NAMES]
    coopbench.run(["codenames", "wordsync"], players=players, episodes=2, out="out")
    cli("leaderboard", "out", "-o", "ranks.tex")
    assert r"my\_model 100\% R\&D &" in Path("ranks.tex").read_text()
    Path("paper.tex").write_text(r"\documentclass{article}\begin{document}\input{ranks}\end{document}")
    done = subprocess.run(["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper"], capture_output=True)
    assert done.returncode == 0, done.stdout.decode()


@pytest.mark.parametrize(("format", "start"), [("svg", b"<svg"), ("png", b"\x89PNG"), ("pdf", b"%PDF")])
def test_figures_are_written_from_the_command_line(cli, format, start):
    coopbench.run("codenames", episodes=2, out="out")
    paths = cli("figures", "out", "--out", "figures", "--format", format, "-p", "bot/anchor-b").stdout.splitlines()
    assert sorted(paths) == sorted(map(str, Path("figures").iterdir())) and len(paths) == 4
    assert all(Path(path).read_bytes().startswith(start) for path in paths)
    if format == "svg":
        legend = re.findall(r'class="legendtext"[^>]*>([^<]*)', Path(paths[0]).read_text())
        assert legend == ["bot/anchor-b"]
        assert len(cli("figures", "out", "--out", "one", "--only", "Profile across").stdout.splitlines()) == 1
        assert "bot/nobody" in cli("figures", "out", "--out", "x", "-p", "bot/nobody", status=2).stderr
