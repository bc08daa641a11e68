import gc
import os
import shutil
import signal
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from hypothesis import settings

import coopbench
from servers import ChatServer

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=100)
settings.load_profile("seeded")
# The tests move the cache folder, which must not move the downloaded models with it.
os.environ.setdefault("HF_HOME", str(Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "huggingface")))
os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")  # or importing litellm downloads a price list
# A script's background job ignores Ctrl-C, and so would the processes that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


NOT_QUICK = (
    "serving/test_openenv.py",
    "serving/study/test_bad_day.py",
    "serving/study/test_browser.py",
    "serving/study/test_fairness.py",
    "serving/study/test_faults.py",
    "report/test_page.py",
    "report/test_publishing.py",
    "report/test_replay.py",
    "plugins/test_hf.py",
    "plugins/test_ray.py",
    "test_adapters.py",
    "test_training_example.py",
)
"""The files that need a large extra or a browser."""
SLOW_FIXTURES = {"cli", "serve", "browser", "shared"}


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="only the tests that take a moment, and need no torch")


def pytest_ignore_collect(collection_path, config):
    return (config.getoption("quick") and collection_path.as_posix().endswith(NOT_QUICK)) or None


def pytest_collection_modifyitems(items, config):
    if config.getoption("quick"):
        slow = [each for each in items if each.get_closest_marker("slow") or SLOW_FIXTURES & set(each.fixturenames)]
        config.hook.pytest_deselected(items=slow)
        items[:] = [each for each in items if each not in slow]


def pytest_collection_finish():
    """Collecting imports torch and its like, whose million objects every garbage collection would then walk."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch):
    """Each test has its own working folder and cache, and no key of the person who runs it."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    for name in [name for name in os.environ if name.endswith(("_API_KEY", "_API_BASE", "_BASE_URL"))]:
        monkeypatch.delenv(name)


@pytest.fixture
def quick_retries(monkeypatch):
    monkeypatch.setattr("coopbench.models.retries.FIRST_WAIT", 0.002)


@pytest.fixture
def server():
    with ChatServer() as running:
        yield running


@pytest.fixture
def cli():
    """Runs the command line in a process of its own, and checks its exit status."""

    def run(*arguments, status=0, **options):
        command = [sys.executable, "-m", "coopbench", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stdout + done.stderr
        return done

    return run


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Installs a plugin package, for the processes that the test starts."""
    site = tmp_path / "site"
    monkeypatch.setenv("PYTHONPATH", str(site))

    def add(package, source):
        module = package.replace("-", "_")
        (info := site / f"{module}-1.0.dist-info").mkdir(parents=True)
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[coopbench]\n{module} = {module}\n")
        (site / f"{module}.py").write_text(textwrap.dedent(source))

    return add


@pytest.fixture(scope="session")
def bots_run(tmp_path_factory):
    """A small run of all games among the bots. Copy it before changing it."""
    folder = tmp_path_factory.mktemp("bots")
    return coopbench.run(["codenames", "gbs", "wordsync"], episodes=3, settings={"games": 4}, out=folder).folder


@pytest.fixture
def shared():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the publications' data in ../shared/data, which is not ours to ship")
    return folder


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    path = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    with sync_playwright() as playwright:
        if not (path or Path(playwright.chromium.executable_path).exists()) and not os.environ.get("CI"):
            pytest.skip("needs Chromium: put it on PATH, or name it in $CHROMIUM")
        yield playwright.chromium.launch(executable_path=path, args=["--enable-unsafe-swiftshader"])
