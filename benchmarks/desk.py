"""Time the desk on the production server: python benchmarks/desk.py FILE... [--steps api,browser]"""

import argparse
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any
from uuid import uuid4

import django
import numpy as np
import psutil
import requests
from playwright.sync_api import sync_playwright

COMMAND = [sys.executable, "-m", "annotator.management.cli"]
CODES = ["process", "plan", "enact", "error"]
CROWD, CROWD_SECONDS, CROWD_SHARE = 10, 20, 2000
# Milliseconds from Enter to the first frame in which another segment is the current one.
STOPWATCH = """
window.laps = [];
addEventListener("keydown", ({ key, timeStamp }) => {
  const shown = () => document.querySelector("[aria-current=true]")?.ariaLabel;
  const before = shown();
  const look = () => (shown() && shown() !== before ? laps.push(performance.now() - timeStamp) : wait());
  const wait = () => requestAnimationFrame(look);
  if (key === "Enter") wait();
}, true);
"""


def report(figure: str, milliseconds: list[float] | None = None, **more: Any) -> None:
    if milliseconds:
        median, p95 = np.percentile(milliseconds, [50, 95], method="higher").round(1)
        more |= {"n": len(milliseconds), "median_ms": median, "p95_ms": p95}
    print(json.dumps({"figure": figure, **more, "load": round(psutil.getloadavg()[0], 1)}), flush=True)


def open_round() -> tuple[str, list[int], list[str]]:
    """Two coders get every segment, and the crowd a stretch each. Returns the desk's path, codes and session keys."""
    django.setup()
    from django.test import Client
    from django.urls import reverse

    from annotator.codebooks import editing
    from annotator.codebooks.models import Dimension, Kind
    from annotator.coding import rounds
    from annotator.coding.dealing import Work
    from annotator.coding.models import Purpose
    from annotator.corpus.models import Segment
    from annotator.studies.models import Member, Study, User

    study = Study.objects.get()
    dimension = editing.save_dimension(Dimension(study=study), {"en": "Codes"}, Kind.ANY)
    codes = [editing.add_code(dimension, name).pk for name in CODES]
    segments = list(Segment.objects.live(study).in_order().values_list("id", flat=True))
    work, keys = [], []
    for number in range(2 + CROWD):
        user, browser = User.objects.create_user(f"coder{number}"), Client()
        member = Member.objects.create(study=study, user=user, name=user.username)
        share = segments if number < 2 else np.roll(segments, -number * CROWD_SHARE)[:CROWD_SHARE].tolist()
        work += [Work(member.pk, segment) for segment in share]
        browser.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
        keys.append(browser.cookies["sessionid"].value)
    round = rounds.open_round(study, Purpose.CODING, work)
    report("study", segments=len(segments))
    return reverse("desk", args=[study.pk, round.number]), codes, keys


@contextmanager
def running(*arguments: str) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen([*COMMAND, *arguments], stdout=subprocess.PIPE) as process:
        try:
            yield process
        finally:
            process.terminate()


def family(parent: subprocess.Popen[bytes]) -> list[psutil.Process]:
    return [psutil.Process(parent.pid), *psutil.Process(parent.pid).children(recursive=True)]


class Coder:
    """Makes the desk's request per segment: the answer goes, and another segment comes back."""

    def __init__(self, site: str, path: str, codes: list[int], key: str) -> None:
        self.site, self.desk, self.codes, self.http = site, site + path, codes, requests.Session()
        self.http.trust_env = False
        self.http.cookies["sessionid"] = key
        page = self.http.get(self.desk).text
        self.boot = json.loads(page.split('id="boot" type="application/json">')[1].split("</script>")[0])
        self.http.headers["X-CSRFToken"] = self.http.cookies["csrftoken"]
        self.items = self.boot["items"]

    def save_and_fetch(self) -> float:
        started, item = time.perf_counter(), self.items[0]
        answer = {name: self.boot[name] for name in ("owner", "round", "version")}
        answer |= {"segment": item["segment"], "asked": item["asked"], "text_revision": item["textRevision"]}
        answer |= {"client_id": uuid4().hex, "replaces": None, "state": "coded", "seconds": 1}
        answer["codes"] = [self.codes[item["position"] % len(self.codes)]]
        answer["wanted"] = {"after": item["position"], "count": 1}
        self.items = self.http.post(f"{self.site}/answers/", json=answer).json()["loaded"]["items"]
        return 1000 * (time.perf_counter() - started)

    def paced(self, count: int) -> list[float]:
        return [(time.sleep(0.1), self.save_and_fetch())[1] for _ in range(count)]

    def until(self, end: float) -> list[float]:
        laps = []
        while self.items and time.time() < end:
            laps.append(self.save_and_fetch())
        return laps


def in_browser(site: str, path: str, key: str, figure: str, delay: int = 0) -> None:
    """A cold browser, then 30 segments at one a second."""
    with sync_playwright() as playwright:
        program = os.environ.get("CHROMIUM") or shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-gpu", "--no-proxy-server"])
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.context.add_cookies([{"name": "sessionid", "value": key, "url": site}])
        page.add_init_script(STOPWATCH)
        network, sizes = page.context.new_cdp_session(page), []
        network.send("Network.enable")
        conditions = {"offline": False, "latency": delay, "downloadThroughput": -1, "uploadThroughput": -1}
        network.send("Network.emulateNetworkConditions", conditions)
        network.on("Network.loadingFinished", lambda finished: sizes.append(finished["encodedDataLength"]))
        page.goto(site + path)
        text_after = page.wait_for_function("() => document.querySelector('[aria-current]') && performance.now()")
        page.wait_for_timeout(2000)
        first_load = {"first_load_bytes": sum(sizes), "first_text_ms": round(text_after.json_value())}
        for number in range(30):
            page.wait_for_timeout(700)
            page.keyboard.press(str(number % len(CODES) + 1))
            page.wait_for_timeout(300)
            page.keyboard.press("Enter")
        page.wait_for_function("() => laps.length === 30 && document.querySelector('[role=status].saved')")
        report(figure, page.evaluate("laps"), **first_load)


def crowd(coders: list[Coder]) -> None:
    started = time.time()
    with ThreadPoolExecutor(len(coders)) as pool:
        laps = [lap for laps in pool.map(lambda coder: coder.until(started + CROWD_SECONDS), coders) for lap in laps]
    report("ten coders, no think time", laps, segments_per_s=round(len(laps) / (time.time() - started), 1))


def with_busy_worker(measure: Callable[[], None]) -> None:
    """The answers so far have asked for a retraining. The worker's CPU use shows whether it was at work."""
    with running("worker", "--queue", "training") as process:
        time.sleep(20)
        worker = psutil.Process(process.pid)
        worker.cpu_percent()
        measure()
        report("worker meanwhile", cpu_percent=worker.cpu_percent())
        process.kill()  # asked to stop, it would first finish its job


def main(files: list[str], steps: list[str]) -> None:
    subprocess.run([*COMMAND, "import", "bench", *files], check=True, stdout=sys.stderr)
    path, codes, keys = open_round()
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    site = f"http://127.0.0.1:{port}"
    with running("start", "--no-worker", "--port", str(port)) as server:
        assert server.stdout and server.stdout.readline()
        coder = Coder(site, path, codes, keys[0])

        def both(state: str) -> None:
            report(f"save and fetch next, ten a second, worker {state}", coder.paced(200))
            in_browser(site, path, keys[1], f"key to next segment, worker {state}")

        if "api" in steps:
            report("save and fetch next", [coder.save_and_fetch() for _ in range(200)])
        if "browser" in steps:
            in_browser(site, path, keys[1], "key to next segment")
            in_browser(site, path, keys[1], "key to next segment, 150 ms of network delay", delay=150)
        if "crowd" in steps:
            crowd([Coder(site, path, codes, key) for key in keys[2:]])
        report("web process", rss_mb=[process.memory_info().rss // 10**6 for process in family(server)])
        if "worker" in steps:
            both("stopped")
            with_busy_worker(lambda: both("busy"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+")
    parser.add_argument("--steps", default="api,browser,crowd,worker")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"CODEALOUD_HOME": home, "DJANGO_SETTINGS_MODULE": "annotator.settings"}
        main(options.files, options.steps.split(","))
