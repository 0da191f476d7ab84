"""A real installation in a folder: the command, the production server and Celery workers, in their own processes.

With DATABASE_URL set it is a team server, with a PostgreSQL database and a Redis of its own.
"""

import os
import re
import signal
import socket
import subprocess
import sys
import uuid
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

ROOT = Path(__file__).parents[1]
COMMAND = [sys.executable, str(ROOT / "manage.py")]
POSTGRES = os.environ.get("DATABASE_URL")
FOR_THIS_PROCESS = ("DATABASE_URL", "CELERY_BROKER_URL", "DJANGO_ALLOW_ASYNC_UNSAFE")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def on_postgres(statement):
    import psycopg2

    with closing(psycopg2.connect(POSTGRES)) as connection:
        connection.autocommit = True
        connection.cursor().execute(statement)


class Installation:
    def __init__(self, home, team=POSTGRES is not None):
        self.home, self.port, self.process, self.redis, self.team = home, free_port(), None, None, team
        self.url = f"http://127.0.0.1:{self.port}"
        inherited = {name: value for name, value in os.environ.items() if name not in FOR_THIS_PROCESS}
        self.env = inherited | {"CODEALOUD_HOME": str(home)}
        if team:
            self.database, self.redis_port = f"test_{uuid.uuid4().hex}", free_port()
            on_postgres(f"CREATE DATABASE {self.database}")
            self.env["DATABASE_URL"] = urlsplit(POSTGRES)._replace(path=f"/{self.database}").geturl()
            self.env["CELERY_BROKER_URL"] = f"redis://127.0.0.1:{self.redis_port}"
            self.start_redis()

    def run(self, *arguments, check=True):
        done = subprocess.run([*COMMAND, *map(str, arguments)], env=self.env, capture_output=True, text=True)
        assert not check or done.returncode == 0, done.stderr
        return done

    def python(self, script):
        """Run a script inside the installation, and return what it prints."""
        return self.run("shell", "--no-imports", "-c", script).stdout

    def start(self, *arguments):
        """Returns the address or one-time link that the server prints."""
        command = [*COMMAND, "start", "--port", str(self.port), *map(str, arguments)]
        self.process = subprocess.Popen(command, env=self.env, stdout=subprocess.PIPE, text=True)
        for line in self.process.stdout:
            if found := re.search(r"https?://\S+", line):
                return found[0]
        raise AssertionError("the server ended without printing its address")

    def stop(self, how=signal.SIGTERM):
        if self.process:
            self.process.send_signal(how)
            self.process.communicate(timeout=30)  # the pipe closes with the last of its processes
            self.process = None

    def start_redis(self):
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.redis_port), "--save", ""]
        self.redis = subprocess.Popen(command, stdout=subprocess.DEVNULL)

    def kill_redis(self):
        self.redis.kill()
        self.redis.wait()

    def close(self):
        self.stop()
        if self.team:
            self.kill_redis()
            on_postgres(f"DROP DATABASE {self.database} WITH (FORCE)")
