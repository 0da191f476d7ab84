"""`codealoud start`: the web server and its workers."""

import os
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandParser
from granian import Granian
from granian.constants import HTTPModes, Interfaces
from granian.log import LogLevels

from annotator.errors import Refusal
from annotator.jobs.models import Queue
from annotator.management import base
from annotator.management.serving import network
from annotator.studies import links
from annotator.studies.models import Link, User

COMMAND = [sys.executable, "-m", "annotator.management.cli"]


class Command(base.Command):
    help = "Run the web server and the workers until Ctrl-C."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--demo", action="store_true", help="add an invented study, and print a link into it")
        parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 lets your network in, over HTTPS")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--certificate", nargs=2, type=Path, metavar=("CERT", "KEY"), help="your own, as PEM files")
        parser.add_argument("--processes", type=int, default=1, help="web processes, for a team server")
        parser.add_argument("--no-worker", action="store_true", help="leave jobs to `codealoud worker`")

    def handle(self, *, host: str, port: int, certificate: list[Path] | None, **options: Any) -> None:
        address, names = network.free_address(host, port), network.names(host)
        shared = host not in network.PRIVATE and not settings.BEHIND_PROXY
        tls = certificate or (network.own_certificate(names) if shared else (None, None))
        url = os.environ.get("CODEALOUD_URL") or f"{'https' if tls[0] else 'http'}://{names[0]}:{port}"
        settings.SITE_URL = url.rstrip("/")
        settings.ADDRESS_FILE.write_text(settings.SITE_URL)
        os.environ.update(CODEALOUD_URL=url, CODEALOUD_NAMES=",".join(names))
        greeting = [_greeting(options["demo"]), f"Your data is in {settings.HOME}. Ctrl-C stops CodeAloud."]
        if tls[0] and not certificate:
            greeting.append("Browsers warn of its self-made certificate once. Its SHA-256 fingerprint is")
            greeting.append(network.fingerprint(tls[0]))
        server = Granian(
            "annotator.management.serving.wsgi:application",
            address,
            port,
            interface=Interfaces.WSGI,
            http=HTTPModes.http1,
            workers=options["processes"],
            blocking_threads=8,
            ssl_cert=tls[0],
            ssl_key=tls[1],
            log_level=LogLevels.error,
            respawn_failed_workers=True,
            workers_kill_timeout=2,
        )

        workers: list[subprocess.Popen[bytes]] = []

        def once_served() -> None:
            network.wait_until_served(address, port)  # the pages load sooner without the workers loading beside them
            workers.extend(map(_worker, [] if options["no_worker"] else Queue.values))
            self.stdout.write("\n".join(greeting))
            self.stdout.flush()

        threading.Thread(target=once_served, daemon=True).start()
        try:
            server.serve()
        finally:
            for process in workers:
                process.kill()  # jobs are safe to repeat, and the next worker takes this one up again
                process.wait()


def _greeting(demo: bool) -> str:
    if demo:
        if subprocess.call([*COMMAND, "demo"]):  # in a process that takes the encoder's memory with it
            raise Refusal("The demo could not be set up.")
        link = links.issue(Link.Kind.SIGN_IN, user=User.objects.get(is_demo=True))
        return f"Open the demo with this link, which works once:\n\n    {link}\n"
    if not User.objects.filter(is_owner=True).exists():
        return f"Make your account with this link, which works once:\n\n    {links.issue(Link.Kind.FIRST_ACCOUNT)}\n"
    return f"CodeAloud is running at {settings.SITE_URL}/"


def _worker(queue: str) -> subprocess.Popen[bytes]:
    """It watches a pipe from this process, and so does not outlive it, however that ends."""
    command = [*COMMAND, "worker", "--attached", "--queue", queue]
    return subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True)
