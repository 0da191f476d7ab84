"""The Celery app, its one task, and the thread that keeps a worker's jobs alive."""

import itertools
import logging
import os
import threading
import time
from typing import Any

from celery import Celery, signals
from django.db import DatabaseError, close_old_connections

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "annotator.settings")
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")
app = Celery("codealoud")
app.config_from_object("django.conf:settings", namespace="CELERY")


@app.task(name="run_job")
def run_job(job_id: int) -> None:
    from annotator.jobs.running import run  # models load only once Django is set up

    run(job_id)


@signals.worker_ready.connect
def start_watching(**_: Any) -> None:
    threading.Thread(target=_watch, args=[list(app.amqp.queues.consume_from)], daemon=True).start()


def _watch(queues: list[str]) -> None:
    from annotator.jobs.running import beat, recover

    for second in itertools.count():
        try:
            if second % 5 == 0:
                beat(queues)
            recover(queues)
        except DatabaseError as error:
            logging.getLogger(__name__).warning("The worker waits for the database: %s", type(error).__name__)
            close_old_connections()
        time.sleep(1)
