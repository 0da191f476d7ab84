import json
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from annotator.outside import consent, endpoint

KEY = "sk-very-secret"


def vector(text):
    return np.random.default_rng(zlib.crc32(text.encode())).normal(size=64)


class Handler(BaseHTTPRequestHandler):
    """The OpenAI API's three routes with its limits. `server.status` decides on each request's failure."""

    def do_GET(self):
        self.reply(200, {"data": [{"id": "tiny-chat", "object": "model"}]})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.keys.add(self.headers["Authorization"])
        status, texts = self.server.status(body), body.get("input", [])
        sizes = [len(text.encode()) for text in texts]
        if len(texts) > 2048 or sum(sizes) > 300_000 or not all(0 < size <= 8192 for size in sizes):
            status = 400
        if status != 200:
            return self.reply(status, {"error": {"message": f"Incorrect API key provided: {KEY}"}})
        self.server.paid.append(body)
        if texts:
            data = [{"index": index, "embedding": vector(text).tolist()} for index, text in enumerate(texts)]
            return self.reply(200, {"data": data[::-1]})
        self.reply(200, {"choices": [{"message": {"content": f"Summary {len(self.server.paid)}"}}]})

    def reply(self, status, body):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("retry-after-ms", "1")
        self.send_header("Location", f"{self.server.url}/elsewhere")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def _own_endpoint(settings, tmp_path):
    settings.OUTSIDE_FILE = tmp_path / "outside.json"


@pytest.fixture
def mock():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.paid, server.keys = f"http://127.0.0.1:{server.server_port}/v1", [], set()
        server.status = lambda body: 200
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        endpoint.configure(server.url, KEY)
        yield server
        server.shutdown()


@pytest.fixture
def outside(mock, study):
    consent.give(study, mock.url)
    return mock
