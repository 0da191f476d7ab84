"""`codealoud worker`: a Celery worker."""

import argparse
import os
import sys
import threading
import warnings
from typing import Any

from django.core.management import CommandParser

from annotator.jobs.models import Queue
from annotator.management import base


class Command(base.Command):
    help = "Run background jobs. `start` does this for you."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--queue", action="append", choices=Queue.values, help="by default, all")
        parser.add_argument("--attached", action="store_true", help=argparse.SUPPRESS)

    def handle(self, *, queue: list[str] | None, attached: bool, **options: Any) -> None:
        from celery.exceptions import SecurityWarning

        from annotator.jobs.celery import app

        # Coding never waits: the web process keeps a core, and goes first.
        os.environ.setdefault("OMP_NUM_THREADS", str(max((os.cpu_count() or 1) - 1, 1)))
        if hasattr(os, "nice"):
            os.nice(10)
        warnings.simplefilter("ignore", SecurityWarning)  # about pickles under root; only JSON is accepted
        if attached:
            threading.Thread(target=_end_with_parent, daemon=True).start()
        # The solo pool does not fork, after which torch can hang.
        flags = ["--pool=solo", "--without-gossip", "--without-mingle", "--without-heartbeat", "--loglevel=ERROR"]
        app.worker_main(["--quiet", "worker", "--queues", ",".join(queue or Queue.values), *flags])


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)
