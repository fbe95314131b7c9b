"""Status feeds on this machine that take their time, and always have news."""

import json
import time
from collections import Counter
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from typing import Self

PIECES = 10


class SlowFeeds(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, count: int, *, seconds: float) -> None:
        super().__init__(("127.0.0.1", 0), _Feed)
        self.seconds, self.served = seconds, Counter[str]()
        self.paths = [f"/feeds/{number}" for number in range(count)]
        self.urls = [f"http://127.0.0.1:{self.server_port}{path}" for path in self.paths]

    def __enter__(self) -> Self:
        Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    @property
    def unread(self) -> list[str]:
        return [path for path in self.paths if not self.served[path]]


class _Feed(BaseHTTPRequestHandler):
    server: SlowFeeds

    def do_GET(self) -> None:
        name = f"{self.path} {self.server.served[self.path]}"
        update = {"body": f"A security incident exposed some customers' prompts. Its reference is {name}."}
        incident = {"id": name, "name": f"Incident {name}", "incident_updates": [update]}
        content = json.dumps({"page": {"id": self.path}, "incidents": [incident]}).encode()
        with suppress(ConnectionError):
            self.send_response(200)
            self.send_header("Content-Length", str(PIECES + len(content)))
            self.end_headers()
            for _ in range(PIECES):
                time.sleep(self.server.seconds / PIECES)
                self.wfile.write(b" ")
            self.wfile.write(content)
            self.server.served[self.path] += 1

    def log_message(self, *_: object) -> None:
        pass
