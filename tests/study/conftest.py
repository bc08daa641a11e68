import signal
import subprocess
import sys

import pytest


class Served:
    """`coopbench serve` in a process of its own."""

    def __init__(self, arguments):
        self.command = [sys.executable, "-m", "coopbench", "serve", *map(str, arguments), "--out", "out"]
        self.start("0")

    def start(self, port):
        self.process = subprocess.Popen(
            [*self.command, "--port", port], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        )
        self.url = self.process.stdout.readline().strip()
        assert self.url.startswith("http://127.0.0.1:"), self.process.communicate()[1]

    def restart(self):
        self.process.kill()
        self.process.communicate()
        self.start(self.url.split(":")[2].strip("/"))

    def stop(self):
        if self.process.poll() is None:
            self.process.send_signal(signal.SIGINT)
            said = self.process.communicate(timeout=20)[1]
            assert (self.process.returncode, "Traceback" in said) == (0, False), said


@pytest.fixture
def serve():
    started = []
    yield lambda *arguments: started.append(Served(arguments)) or started[-1]
    for each in started:
        each.stop()
