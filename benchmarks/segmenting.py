"""Times cutting and the data pages on 100,000 generated utterances: python benchmarks/segmenting.py SESSIONS"""

import os
import random
import resource
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import django

UTTERANCES = 100_000


@contextmanager
def timed(title: str) -> Iterator[None]:
    wall, processor = time.perf_counter(), time.process_time()
    yield
    print(f"{title}: {time.perf_counter() - wall:.3f} s ({time.process_time() - processor:.3f} s of CPU)")


def stage(study: Any, sessions: int) -> Any:
    """Two speakers, and an event for every two utterances."""
    from annotator import bulk
    from annotator.corpus.models import Batch, Event, Utterance

    batch, chance, size = Batch.objects.create(study=study), random.Random(0), UTTERANCES // sessions
    for number in range(sessions):
        session = batch.sessions.create(study=study, name=f"S{number}", group=f"S{number}")
        speakers = [session.speakers.create(name=name).pk for name in "AB"]
        words = (" ".join(f"w{chance.randrange(3000)}" for _ in range(9)) for _ in range(size))
        said = [(n, 4.0 * n, 4.0 * n + 3, chance.choice(speakers), text) for n, text in enumerate(words)]
        bulk.insert(Utterance, ["position", "start", "end", "speaker_id", "text"], said, session_id=session.pk)
        times = sorted(chance.uniform(0, 4 * size) for _ in range(size // 2))
        done = [(n, str(n), at, chance.choice("abc"), f"w{chance.randrange(3000)}") for n, at in enumerate(times)]
        names = ["position", "source_id", "time", "action", "input"]
        bulk.insert(Event, names, done, session_id=session.pk, batch_id=batch.pk)
    return batch


def main(sessions: int) -> None:
    from django.core.management import call_command
    from django.test import Client
    from django.urls import reverse

    from annotator.corpus.segments import cut_staged
    from annotator.studies import team
    from annotator.studies.models import User
    from annotator.workflows.resegmenting import Plan, preview, resegment

    call_command("migrate", verbosity=0)
    study = team.create_study("Timing", user := User.objects.create_user("lead"))
    batch = stage(study, sessions)
    with timed("first cut"):
        cut_staged(batch)
    study.batches.update(published=True)
    client, session = Client(SERVER_NAME="localhost"), batch.sessions.last().pk
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    client.get(reverse("home"))
    pages: dict[str, list[int]] = {"data": [], "speakers": [], "shown": [], "segmenting": []}
    for name, more in (
        pages | {name: [session] for name in ("session", "sync", "sync-preview", "sync-proposal")}
    ).items():
        with timed(f"page {name}"):
            assert client.get(reverse(name, args=[study.pk, *more])).status_code == 200
    with timed("preview of another rule"):
        preview(study, Plan({"rule": "turn"}))
    with timed("cut by another rule"):
        resegment(study, Plan({"rule": "turn"}))
    print(
        f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB, load {os.getloadavg()[0]:.1f}"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(CODEALOUD_HOME=home, DJANGO_SETTINGS_MODULE="annotator.settings", DATABASE_URL="")
        django.setup()
        main(int(sys.argv[1]))
