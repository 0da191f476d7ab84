"""`codealoud start`: the web server and its workers."""

import errno
import signal
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.core.management import CommandParser
from django.core.wsgi import get_wsgi_application
from waitress import create_server

from annotator.errors import Refusal
from annotator.jobs.models import Queue
from annotator.management import base
from annotator.studies import links
from annotator.studies.models import Link, User

MAX_REQUEST = 8 << 30  # a long video


class Command(base.Command):
    help = "Run the web server and the workers until Ctrl-C."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--demo", action="store_true", help="add an invented study, and print a link into it")
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--no-worker", action="store_true", help="leave jobs to `codealoud worker`")

    def handle(self, *, demo: bool, host: str, port: int, no_worker: bool, **options: Any) -> None:
        listener = _listen(host, port)
        name = socket.gethostname() if host == "0.0.0.0" else host
        settings.ALLOWED_HOSTS.append(name)
        settings.SITE_URL = settings.SITE_URL or f"http://{name}:{port}"
        server = create_server(get_wsgi_application(), sockets=[listener], threads=8, max_request_body_size=MAX_REQUEST)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        greeting = self._greeting(demo)
        with workers([] if no_worker else Queue.values):
            self.stdout.write(f"{greeting}\nYour data is in {settings.HOME}. Ctrl-C stops CodeAloud.")
            self.stdout.flush()
            server.run()

    def _greeting(self, demo: bool) -> str:
        if demo:
            from annotator.workflows.demo import demo_lead

            with self.progress() as progress:
                link = links.issue(Link.Kind.SIGN_IN, user=demo_lead(progress))
            return f"Open the demo with this link, which works once:\n\n    {link}\n"
        if not User.objects.filter(is_owner=True).exists():
            link = links.issue(Link.Kind.FIRST_ACCOUNT)
            return f"Make your account with this link, which works once:\n\n    {link}\n"
        return f"CodeAloud is running at {settings.SITE_URL}/"


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port))
    except (OSError, OverflowError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise Refusal(
                f"Port {port} is in use. CodeAloud may be running already; if not, add --port {port + 1}."
            ) from None
        raise Refusal(f"Cannot listen on {host}, port {port}: {error}") from None


@contextmanager
def workers(queues: list[str]) -> Iterator[None]:
    """A process per queue. Each watches a pipe from this one, so none outlives it, however it ends."""
    command = [sys.executable, "-m", "annotator.management.cli", "worker", "--attached", "--queue"]
    running = [subprocess.Popen([*command, queue], stdin=subprocess.PIPE, start_new_session=True) for queue in queues]
    try:
        yield
    except KeyboardInterrupt:
        pass
    finally:
        for process in running:
            process.kill()  # jobs are safe to repeat, and the next worker takes this one up again
            process.wait()
