"""A local stand-in for the Hugging Face Hub, with the answers that `hf_raise_for_status` lists."""

import hashlib
import json
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support import configs as c

TOKEN = "hf_stand_in"
CHESS = (c.SAMPLES / "chess-wordlevel.json").read_bytes()
SLOW = CHESS.ljust(2 * 2**20)
SETTINGS = json.dumps({"model_max_length": 8}).encode()

FILES = {"tokenizer.json": CHESS, "tokenizer_config.json": SETTINGS}
# Only the repository `listed` answers the API that lists files.
LISTED = FILES | {
    "config.json": b'{"vocab_size": 99}',
    "generation_config.json": b"{}",  # its download fails
    "additional_chat_templates/tool_use.jinja": b"{{ tools }}",
    "model.safetensors": b"weights",
}
REFUSALS = {
    "absent": (404, {"X-Error-Code": "RepoNotFound"}),
    "old": (404, {"X-Error-Code": "EntryNotFound"}),
    "branch": (404, {"X-Error-Code": "RevisionNotFound"}),
    "disabled": (403, {"X-Error-Message": "Access to this resource is disabled."}),
    "expired": (401, {"X-Error-Message": "Invalid credentials in Authorization header"}),
    "mirror": (404, {}),
    "forbidden": (403, {}),
    "unpaid": (402, {}),
    "busy": (429, {"Retry-After": 300}),
    "down": (503, {}),
    "portal": (200, {}),
}
WITHOUT_LOGIN = {"gated": (401, {"X-Error-Code": "GatedRepo"}), "private": (401, {})}


class Server(ThreadingHTTPServer):
    request_queue_size = 64  # a folder's files are asked for in parallel


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        login = self.headers["Authorization"]
        self.server.requests.append((self.command, self.path, login))
        repository, name = [*self.path.split("/"), ""][2], self.path.split("/")[-1]
        refusals = REFUSALS | ({} if login == f"Bearer {TOKEN}" else WITHOUT_LOGIN)
        if repository == "hung":
            self.server.go_on.wait(120)
        if repository == "busy-later" and self.command == "GET":
            repository = "busy"
        is_slow = repository in ("slow", "trickle", "cut") and name == "tokenizer.json"
        body = SLOW if is_slow else FILES.get(name)
        if repository == "listed":
            body = LISTED.get(self.path.split("/", 5)[-1])
            repository = "down" if name == "generation_config.json" else repository
        if self.path.startswith("/api/models/a/listed"):
            siblings = [{"rfilename": each} for each in LISTED]
            body = json.dumps({"id": "a/listed", "sha": "c" * 40, "siblings": siblings}).encode()
        if repository in refusals or body is None:
            (status, headers), body = refusals.get(repository, REFUSALS["old"]), b""
        else:
            size = 201 * 2**20 if repository == "huge" else len(body)
            status, headers = 200, {"X-Repo-Commit": "c" * 40, "Content-Length": size}
            headers["ETag"] = hashlib.sha1(body).hexdigest()
        self.send_response(status)
        for key, value in headers.items():
            self.send_header(key, value)
        with suppress(ConnectionError):
            self.end_headers()
        return body

    def do_GET(self):
        body = self.do_HEAD()
        with suppress(ConnectionError):
            self.wfile.write(body[: len(body) // 2])
            if "/cut/" in self.path:
                return
            if "/trickle/" in self.path:
                rest = body[len(body) // 2 :]
                for byte in rest[:20]:
                    time.sleep(0.1)
                    self.wfile.write(bytes([byte]))
                self.wfile.write(rest[20:])
                return
            if body is SLOW:
                self.server.go_on.wait(120)
            self.wfile.write(body[len(body) // 2 :])

    def log_message(self, *_):
        pass


@contextmanager
def stand_in():
    """Until `go_on` is set, the repository `slow` stops halfway, and `hung` does not answer."""
    with Server(("127.0.0.1", 0), Handler) as hub:
        hub.requests, hub.go_on = [], threading.Event()
        hub.address = f"http://127.0.0.1:{hub.server_port}"
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield hub
        finally:
            hub.go_on.set()
            hub.shutdown()


def environment(hub, folder):
    """For a process that is logged in to the stand-in, and keeps its files in `folder`."""
    (folder / "temporary").mkdir(exist_ok=True)
    return {
        "HF_ENDPOINT": hub.address,
        "HF_TOKEN": TOKEN,
        "HF_HOME": str(folder / "home"),
        "HF_HUB_CACHE": str(folder / "cache"),
        "HF_HUB_OFFLINE": "0",
        "TMPDIR": str(folder / "temporary"),
    }
