"""A study's server and a proxy in front of it, each in a process of its own."""

import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from coopbench.files import replace_text
from stock import wait_until

DOCS = Path(__file__).parents[1] / "docs" / "studies.md"
TIME, TICKED = Path("time"), Path("ticked")


class Served:
    """`coopbench serve`, into the folder `out`. With `held`, its clock moves only by `advance`."""

    def __init__(self, arguments, held=False):
        program = [__file__] if held else ["-m", "coopbench"]
        self.command = [sys.executable, *program, "serve", *map(str, arguments), "--out", "out", "--port", "0"]
        self.now = 1e9
        replace_text(TIME, [str(self.now)])
        self.log = Path("serve.log")
        self.start()

    def start(self):
        with self.log.open("w") as log:
            self.process = subprocess.Popen(self.command, stdout=subprocess.PIPE, stderr=log, text=True)
        self.url = self.process.stdout.readline().strip()
        assert self.url.startswith("http://127.0.0.1:"), self.log.read_text()
        self.overview = re.search(r"http\S+#\S+", self.log.read_text())[0]

    def advance(self, seconds, *awake):
        """Let time pass, a second at each tick. The `awake` visitors' pages keep asking for news."""
        for _ in range(seconds):
            for visitor in awake:
                visitor.call("state")
            self.now += 1
            replace_text(TIME, [str(self.now)])
            wait_until(lambda: TICKED.exists() and TICKED.read_text() == str(self.now))

    def kill(self):
        self.process.kill()
        self.process.communicate()
        assert "Traceback" not in self.log.read_text(), self.log.read_text()

    def restart(self, after=0):
        self.kill()
        time.sleep(after)
        self.start()

    def stop(self):
        if self.process.poll() is None:
            self.process.send_signal(signal.SIGINT)
            self.process.communicate(timeout=20)
        said = self.log.read_text()
        assert (self.process.returncode, "Traceback" in said) == (0, False), said


@contextmanager
def nginx(url):
    """The address of a real nginx, which has the manual's own `location` in front of `url`."""
    location = re.search(r"location / \{.*?\}", DOCS.read_text(), re.DOTALL)[0].replace("http://127.0.0.1:8400/", url)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        paths = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        Path(folder, "nginx.conf").write_text(
            "daemon off; master_process off; pid pid; events { worker_connections 2048; }"
            f"http {{ access_log off; {paths} server {{ listen 127.0.0.1:{port}; {location} }} }}"
        )
        program = shutil.which("nginx") or "/usr/sbin/nginx"
        with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "errors"]) as process:
            try:
                wait_until(lambda: Path(folder, "pid").exists() or process.poll() is not None)
                assert process.poll() is None, Path(folder, "errors").read_text()
                yield f"http://127.0.0.1:{port}/"
            finally:
                process.terminate()


def serve_with_a_held_clock():
    """The command line, with a study that reads the time from a file, and says when it has acted on it."""
    from coopbench.cli import main
    from coopbench.serving import server
    from coopbench.serving.study import attendance, study

    wall = [float(TIME.read_text())]
    tick = study.Study.tick

    def held_tick(self):
        wall[0] = float(TIME.read_text())
        tick(self)
        TICKED.write_text(str(wall[0]))

    attendance.Clock.__init__.__defaults__ = (lambda: wall[0],)
    study.Study.tick, study.TICK_SECONDS, server.REST_SECONDS = held_tick, 0.005, 0
    main()


if __name__ == "__main__":
    serve_with_a_held_clock()
