import inspect
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest

import coopbench
from coopbench.cli import main
from stock import ROOT

PAGES = {str(path.relative_to(ROOT)): path for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]}


def blocks(page):
    return re.findall(r"```(\w+)\n(.*?)```", PAGES[page].read_text("utf-8"), re.DOTALL)


def headings(path):
    """As GitHub names them in a link."""
    found = re.findall(r"(?m)^#+ (.*)", path.read_text("utf-8"))
    return [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in found]


def commands(text):
    return [shlex.split(line, comments=True)[1:] for line in text.splitlines() if line.startswith("coopbench ")]


@pytest.mark.slow
@pytest.mark.parametrize("page", ["README.md", "docs/plugins.md", "docs/training.md"])
def test_the_python_examples_run(page):
    code = "\n".join(text for language, text in blocks(page) if language == "python")
    assert "coopbench" in code
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    "page", ["new-game", "running", "ranking", "report", "files", "agents", "suites", "explain", "dialogue"]
)
def test_the_commands_run_in_order(page, cli, install, monkeypatch):
    Path("suites").symlink_to(ROOT / "suites")
    for language, text in blocks(f"docs/{page}.md"):
        if language in ("python", "toml") and text.startswith("# "):
            Path(text.splitlines()[0].removeprefix("# ")).write_text(text)
        for line in text.splitlines() if language == "sh" else ():
            if folder := line.partition("pip install -e ./")[2]:  # installed as pip would, but offline
                install("entry", f"from {folder.replace('-', '_')} import coopbench_games")
                monkeypatch.setenv("PYTHONPATH", str(Path(folder).resolve()), prepend=os.pathsep)
            elif line.startswith("rm "):
                Path(line.removeprefix("rm ")).unlink()
            else:
                cli(*commands(line)[0])
        if language == "python" and "coopbench.run(" in text and page == "new-game":
            subprocess.run([sys.executable, "-c", text], check=True)


def test_every_other_command_has_flags_that_exist():
    found = [
        command for page in PAGES for language, text in blocks(page) if language == "sh" for command in commands(text)
    ]
    assert len(found) > 20
    for name, *arguments in found:
        main.commands[name].make_context(name, arguments, click.Context(main))


def test_links_lead_to_headings_and_every_public_name_is_documented():
    for path in PAGES.values():
        for link, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", path.read_text("utf-8")):
            target = path.parent / link if link else path
            assert target.exists(), f"{path}: {link}"
            assert not heading or heading in headings(target), f"{path}: {link}#{heading}"
    assert set(coopbench.__all__) <= set(re.findall(r"`(\w+)", PAGES["docs/api.md"].read_text("utf-8")))


def test_every_public_function_and_class_has_a_docstring():
    public = [getattr(coopbench, name) for name in coopbench.__all__]
    classes = [each for each in public if inspect.isclass(each)]
    methods = [each for own in classes for name, each in vars(own).items() if not name.startswith("_")]
    functions = [each for each in [*public, *methods] if inspect.isfunction(each)]
    assert len(functions) > 50
    assert [each for each in [*classes, *functions] if not each.__doc__] == []
