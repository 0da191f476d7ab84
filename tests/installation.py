"""A real installation in a folder: the command, the production server and Celery workers, in their own processes."""

import os
import re
import signal
import socket
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
COMMAND = [sys.executable, str(ROOT / "manage.py")]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Installation:
    def __init__(self, home):
        self.home, self.port, self.process = home, free_port(), None
        self.url = f"http://127.0.0.1:{self.port}"
        inherited = {k: v for k, v in os.environ.items() if k not in ("DATABASE_URL", "CELERY_BROKER_URL")}
        self.env = inherited | {"CODEALOUD_HOME": str(home)}

    def run(self, *arguments, check=True):
        done = subprocess.run([*COMMAND, *map(str, arguments)], env=self.env, capture_output=True, text=True)
        assert not check or done.returncode == 0, done.stderr
        return done

    def start(self, *arguments):
        """Returns the address or one-time link that the server prints."""
        command = [*COMMAND, "start", "--port", str(self.port), *arguments]
        self.process = subprocess.Popen(command, env=self.env, stdout=subprocess.PIPE, text=True)
        for line in self.process.stdout:
            if found := re.search(r"https?://\S+", line):
                return found[0]
        raise AssertionError("the server ended without printing its address")

    def stop(self, how=signal.SIGTERM):
        if self.process:
            self.process.send_signal(how)
            self.process.communicate(timeout=30)
            self.process = None
