"""Time the findings pages and the report on an existing study.

python benchmarks/findings.py STUDY

It adds a viewer to the study, so use a scratch CODEALOUD_HOME. For a large study it first runs the jobs and times them.
"""

import argparse
import os
import statistics
import time
from collections.abc import Callable
from functools import partial

import django


def timed(what: str, work: Callable[[], object], times: int = 1) -> None:
    laps = []
    for _ in range(times):
        wall, cpu = time.perf_counter(), time.process_time()
        work()
        laps.append((time.perf_counter() - wall, time.process_time() - cpu))
    wall, cpu = (1000 * statistics.median(lap) for lap in zip(*laps, strict=True))
    print(f"{what}: {wall:.0f} ms, {cpu:.0f} CPU ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study")
    options = parser.parse_args()
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotator.settings"
    django.setup()
    from django.test import Client
    from django.urls import reverse

    from annotator.corpus.models import Session
    from annotator.jobs import running
    from annotator.studies.models import Member, Role, User
    from annotator.studies.team import study_named

    study, client = study_named(options.study), Client(headers={"host": "localhost"})
    user = User.objects.create_user(f"benchmark-{time.time_ns()}")
    viewer = Member.objects.create(study=study, user=user, name=user.username, role=Role.VIEWER)
    client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
    names = ("findings", "findings-transitions", "findings-sessions", "findings-report")
    pages = {name: reverse(name, args=[study.pk]) for name in names}
    pages["findings-timeline"] = reverse("findings-timeline", args=[study.pk, Session.objects.live(study)[0].pk])

    def visit(address: str) -> None:
        assert client.get(address).status_code == 200

    pages = {name: client.get(address).get("Location", address) for name, address in pages.items()}
    for job in study.jobs.filter(member=viewer):
        timed(f"job, {job.title}", partial(running.run, job.pk))
    for name, address in pages.items():
        timed(name, partial(visit, address), 7)


if __name__ == "__main__":
    main()
