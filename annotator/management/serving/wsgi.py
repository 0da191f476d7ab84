"""What a web process loads."""

import multiprocessing
import os
import threading

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "annotator.settings")
application = get_wsgi_application()
get_resolver().reverse_dict  # noqa: B018 (loads the pages before the first visitor waits for them)


def _end_with(parent: multiprocessing.process.BaseProcess) -> None:
    parent.join()
    os._exit(0)


if parent := multiprocessing.parent_process():  # or a killed `start` would leave its port taken
    threading.Thread(target=_end_with, args=[parent], daemon=True).start()
