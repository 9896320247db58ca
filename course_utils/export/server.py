"""Serves one folder to a browser, and nothing outside it."""

import contextlib
import os
import threading
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from typing import Any

LOOPBACK = "127.0.0.1"


class _Handler(SimpleHTTPRequestHandler):
    # Windows may call .js plain text, and browsers then refuse to run it.
    extensions_map = {".js": "text/javascript", ".wasm": "application/wasm"}  # noqa: RUF012

    def send_head(self) -> Any:
        root = Path(self.directory)
        try:
            path = Path(self.translate_path(self.path))
            path = (path / "index.html" if path.is_dir() else path).resolve()
            # Links can lead out of the folder, and a learner's .git is no part of the app.
            hidden = any(part.startswith(".") for part in path.relative_to(root).parts)
            allowed = path.is_file() and not hidden
        except (ValueError, OSError):
            allowed = False
        if not allowed:
            return self.send_error(HTTPStatus.NOT_FOUND)
        # Another export may have been at this address, so a file's date proves nothing.
        del self.headers["If-Modified-Since"]
        return super().send_head()

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-store")
        super().end_headers()

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):  # the tab was closed or reloaded
            super().handle()

    def log_message(self, *_: Any) -> None:
        pass


class Server(ThreadingTCPServer):
    """Serves in the background from the moment that it is made. Port 0 is any free one."""

    allow_reuse_address = os.name != "nt"  # on Windows it would share a port that is in use
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, folder: Path, host: str = LOOPBACK, port: int = 0) -> None:
        super().__init__((host, port), partial(_Handler, directory=str(folder.resolve())))
        self.port = self.server_address[1]
        self.url = f"http://{LOOPBACK}:{self.port}/"
        threading.Thread(target=self.serve_forever, args=(0.1,), daemon=True).start()

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()
