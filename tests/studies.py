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

DOCS = Path(__file__).parents[1] / "docs" / "studies.md"


class Served:
    """`coopbench serve`, into the folder `out`."""

    def __init__(self, arguments):
        self.command = [sys.executable, "-m", "coopbench", "serve", *map(str, arguments), "--out", "out", "--port", "0"]
        self.log = Path("serve.log")
        self.start()

    def start(self):
        with self.log.open("w") as log:
            self.process = subprocess.Popen(self.command, stdout=subprocess.PIPE, stderr=log, text=True)
        self.url = self.process.stdout.readline().strip()
        assert self.url.startswith("http://127.0.0.1:"), self.log.read_text()
        self.overview = re.search(r"http\S+#\S+", self.log.read_text())[0]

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
                while not Path(folder, "pid").exists():
                    assert process.poll() is None, Path(folder, "errors").read_text()
                    time.sleep(0.05)
                yield f"http://127.0.0.1:{port}/"
            finally:
                process.terminate()
