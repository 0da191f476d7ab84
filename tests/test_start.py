import signal
import socket
import subprocess
import sys
import time

import psutil
import pytest
import requests

from tests.installation import ROOT

pytestmark = pytest.mark.any_database


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_start_serves_on_loopback_and_no_worker_outlives_it(installation, how):
    link = installation.start()
    server = psutil.Process(installation.process.pid)
    assert "Make your account" in requests.get(link).text
    assert requests.get(f"{installation.url}/static/app.css").ok
    workers = server.children()
    sockets = [each for process in (server, *workers) for each in process.net_connections()]
    assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}
    assert sum("worker" in process.cmdline() for process in workers) == 2
    installation.stop(how)
    deadline = time.monotonic() + 30
    while any(map(alive, workers)) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert not any(map(alive, workers))


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_busy_port_gets_one_clear_line(installation):
    with socket.create_server(("127.0.0.1", installation.port)):
        done = installation.run("start", "--port", installation.port, check=False)
    assert done.returncode == 1
    assert [f"Port {installation.port} is in use" in line for line in done.stderr.splitlines()] == [True]


def test_the_web_process_loads_no_heavy_library():
    script = "import sys, django; django.setup(); import annotator.web.urls; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).split()
    assert not {"torch", "sklearn", "pandas", "transformers"} & set(loaded)
