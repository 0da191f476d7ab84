"""Time every command, page and API route on a generated study.

python -m benchmarks.everything TABLE.csv FOLDER [--segments 1500] [--coded 1000] [--only REGEX]

FOLDER holds the installation. A second run on it repeats only the requests.
"""

import argparse
import os
import re
import statistics
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import django
import psutil

from benchmarks import study_files
from tests.installation import COMMAND, free_port

REPEATS = 5
FILTERED = {
    "segments": ["words=because", "state=disputed", "state=uncoded", "code={code}", "page=30"],
    "agreement": ["language=de", "attribute=platform%3Dplatform+1"],
    "round-new": ["kind=coding"],
    "export-file": ["table=answers", "table=log"],
    "api-segments": ["words=because"],
    "desk-items": ["count=10&after=20"],
}


def command(*arguments: object) -> None:
    started = time.perf_counter()
    process = subprocess.Popen([*COMMAND, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    name = " ".join(getattr(argument, "name", str(argument)) for argument in arguments)[:60]
    if status:
        sys.exit(f"{name} failed")
    print(f"{time.perf_counter() - started:8.1f} s   {usage.ru_maxrss // 1024:5} MB  {name}", flush=True)


def commands(table: Path, folder: Path, segments: int, coded: int) -> None:
    with ProcessPoolExecutor(1) as pool:  # a command's peak memory would include that of this process
        codes = pool.submit(study_files.write, table, folder, segments, coded).result()
    command("read", folder / "speech.csv")
    command("import", "study", folder / "speech.csv", folder / "log.csv")
    command("import", "study", folder / "answers.csv", "--codes", ",".join(codes))
    command("segment", "study", "--rule", "between-events")
    for name in ("agreement", "train", "evaluate"):
        command(name, "study")
    for extension in ("csv", "jsonl", "xlsx", "qdpx"):
        command("export", "study", folder / f"export.{extension}")
    command("backup", folder / "backup.zip")
    os.environ["CODEALOUD_HOME"] = str(folder / "restored")
    command("restore", folder / "backup.zip")
    os.environ["CODEALOUD_HOME"] = str(folder / "home")


def restart() -> None:
    started = time.perf_counter()
    with subprocess.Popen([*COMMAND, "start", "--port", str(free_port())], stdout=subprocess.PIPE) as server:
        assert server.stdout and server.stdout.readline()
        took, own = time.perf_counter() - started, psutil.Process(server.pid)
        time.sleep(2)
        web = [process for process in (own, *own.children()) if "worker" not in process.cmdline()]
        print(f"{took:8.1f} s   start; idle, in MB: {[process.memory_info().rss // 2**20 for process in web]}")
        server.terminate()


def signed_in(study: Any, name: str, role: str) -> Any:
    from django.test import Client

    from annotator.studies.models import User

    user, client = User.objects.get_or_create(username=name)[0], Client(SERVER_NAME="localhost")
    client.member = study.members.get_or_create(user=user, name=name, role=role)[0]
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    return client


def timed(client: Any, address: str, data: dict[str, Any] | None = None) -> tuple[float, int]:
    started = time.perf_counter()
    response = client.get(address) if data is None else client.post(address, data)
    for _ in response:
        pass
    return 1000 * (time.perf_counter() - started), response.status_code


def requests(only: str) -> None:
    """Server time, through Django's test client: the first request and the median of the next."""
    django.setup()
    from django.urls import reverse

    from annotator.coding.models import Round
    from annotator.corpus.models import Segment
    from annotator.studies.models import Study
    from tests.routes.walk import ROUTES

    study = Study.objects.get()
    lead, coder, other = (signed_in(study, *who) for who in (("lead", "lead"), ("a", "coder"), ("b", "coder")))
    if not Round.objects.live(study).filter(number=2).exists():
        both = {"coders": [coder.member.pk, other.member.pk], "size": 200, "after": 2, "chosen": 1}
        for name, number, query in [
            ("round-new", [], "reliability"),
            ("active-round", [], ""),
            ("round-close", [3], ""),
        ]:
            took, status = timed(lead, f"{reverse(name, args=[study.pk, *number])}?kind={query}", both)
            print(f"{took:8.0f} ms  POST {name} ({status})")
    segment = Segment.objects.filter(assignments__member=coder.member, assignments__round__number=2).last()
    code = study.codes.first()
    keys = {"study": study.pk, "code": code.pk, "dimension": code.dimension_id, "person": coder.member.pk}
    keys |= {"segment": segment.pk, "session": segment.session_id, "utterance": segment.utterance_ids[0]}
    keys["job"] = study.jobs.last().pk
    for route in ROUTES:
        own = route.name.startswith(("desk", "api-answers"))
        keys["round"] = 2 if own else 1
        if not re.search(only, route.name) or not keys.keys() >= set(route.parameters):
            continue
        address = reverse(route.name, kwargs={name: keys[name] for name in route.parameters})
        for query in ["", *FILTERED.get(route.name, [])]:
            ask = (coder if own else lead, f"{address}?{query.format(**keys)}")
            first, status = timed(*ask)
            if status == 200:
                usual = statistics.median(timed(*ask)[0] for _ in range(REPEATS if first < 1000 else 1))
                print(f"{usual:8.0f} ms  (first {first:5.0f})  {route.name} {query}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--segments", type=int, default=1500)
    parser.add_argument("--coded", type=int, default=1000, help="segments that two coders have answered")
    parser.add_argument("--only", default="", help="of the routes, those whose name matches")
    options = parser.parse_args()
    os.environ.update(CODEALOUD_HOME=str(options.folder / "home"), DJANGO_SETTINGS_MODULE="annotator.settings")
    if not options.folder.exists():
        options.folder.mkdir()
        commands(options.table, options.folder, options.segments, options.coded)
        restart()
    requests(options.only)
