"""Stands in for a cluster: runs a script in several local processes, each with its TF_CONFIG."""

import contextlib
import json
import os
import queue
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from course_utils.runtime.colab import in_colab
from course_utils.runtime.errors import CourseError

_GUARD = [sys.executable, "-P", str(Path(__file__).with_name("worker_guard.py"))]
# TensorFlow's server listens on every interface, whatever TF_CONFIG says, and asks for no
# password. The only way to keep it to loopback is a network that has nothing else.
_PRIVATE_GUARD = ["unshare", "--user", "--map-root-user", "--net", *_GUARD, "--new-network"]
_JOIN_NETWORK = ["nsenter", "--user", "--net", "--preserve-credentials", "--target"]
_ENVIRONMENT = {
    "CUDA_VISIBLE_DEVICES": "-1",  # two workers cannot share one GPU
    "PYTHONUNBUFFERED": "1",
    "PYTHONIOENCODING": "utf-8",
    "no_grpc_proxy": "127.0.0.1",  # or gRPC sends its traffic to an office's http_proxy
}


def private_network() -> bool:
    """Whether this system lets workers have a network of their own, cut off from all others."""
    if not (shutil.which("unshare") and shutil.which("nsenter")):
        return False
    return subprocess.run(_PRIVATE_GUARD, input=b"", capture_output=True).returncode == 0


def network_is_trusted() -> bool:
    """Nothing outside can reach a Colab machine's ports. Elsewhere the user must say so."""
    return in_colab() or os.environ.get("COURSE_TRUSTED_NETWORK") == "1"


def _free_addresses(count: int) -> list[str]:
    with contextlib.ExitStack() as held:
        servers = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [f"127.0.0.1:{server.getsockname()[1]}" for server in servers]


class Workers:
    """Running workers. `lines` holds what they have printed, as far as `wait` has followed it."""

    def __init__(self, patience: float) -> None:
        self.patience = patience
        self.lines: list[str] = []
        self.processes: list[subprocess.Popen[str]] = []
        self._running = 0
        self._killed: set[int] = set()
        self._news: queue.Queue[str | CourseError | None] = queue.Queue()

    def wait(self, until: str | None = None) -> None:
        """Show the workers' output until all finish, or until a line holds the text `until`."""
        while self._running:
            news = self._next_news()
            if isinstance(news, str):
                print(news, flush=True)
                self.lines.append(news)
                if until and until in news:
                    return
                continue
            self._running -= 1
            if news:
                raise news
        if until:
            raise CourseError(f'The workers finished without printing "{until}".')

    def kill(self, index: int) -> None:
        """End one worker with no warning, as a power cut would."""
        self._killed.add(index)
        self.processes[index].kill()

    def _next_news(self) -> str | CourseError | None:
        for _ in range(round(self.patience * 10)):  # short waits, which Windows can interrupt
            with contextlib.suppress(queue.Empty):
                return self._news.get(timeout=0.1)
        raise CourseError(
            f"The workers printed nothing for {self.patience:g} seconds. One may never have "
            "started, so that the others are waiting. Run the cell again. On a slow computer, give "
            "start_workers a larger `patience`."
        )

    @contextlib.contextmanager
    def _launch(self, command: list[str], config: dict[str, Any]) -> Iterator[int]:
        with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as log:
            process = subprocess.Popen(
                command,
                env={**os.environ, **_ENVIRONMENT, "TF_CONFIG": json.dumps(config)},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=log,
                encoding="utf-8",
                errors="replace",
            )
            follower = threading.Thread(
                target=self._follow, args=(len(self.processes), process, log), daemon=True
            )
            try:
                self.processes.append(process)
                self._running += 1
                follower.start()
                yield process.pid
            finally:
                process.kill()
                follower.join()

    def _follow(self, index: int, process: Any, log: Any) -> None:
        with process:
            for line in process.stdout:
                self._news.put(line.rstrip())
        if process.returncode == 0:
            self._news.put(None)
        elif index in self._killed or process.returncode == -9:  # -9: as when memory runs out
            self._news.put(CourseError(f"Worker {index} was killed, so the job has stopped."))
        else:
            log.seek(0)
            ending = "".join(log.readlines()[-8:]).rstrip()
            self._news.put(CourseError(f"Worker {index} failed. Its log ends:\n{ending}"))


@contextlib.contextmanager
def start_workers(
    script: Path, *arguments: object, count: int = 2, patience: float = 300
) -> Iterator[Workers]:
    """Run `python script arguments` `count` times. None outlives the block, or this process.

    `patience` is how many seconds of silence `wait` accepts.
    """
    private = private_network()
    if not (private or network_is_trusted()):
        raise CourseError(
            "This system cannot give the workers a private network, and anyone who can reach a "
            "worker's port can run code in it. Turn off Wi-Fi or turn on a firewall. Then run "
            "`%env COURSE_TRUSTED_NETWORK=1` in a new cell, and run this cell again."
        )
    workers = Workers(patience)
    cluster = {"worker": _free_addresses(count)}
    with contextlib.ExitStack() as running:
        guard: Any = running.enter_context(
            subprocess.Popen(
                _PRIVATE_GUARD if private else _GUARD,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
                start_new_session=True,  # out of reach of the signals that Jupyter sends a kernel
            )
        )
        # Joining before the guard has its network would leave a worker on the open one.
        if not guard.stdout.readline():
            raise CourseError("The workers could not be started. Run `course doctor`.")
        command = [*_JOIN_NETWORK, str(guard.pid)] if private else []
        command += [sys.executable, str(script), *map(str, arguments)]
        for index in range(count):
            config = {"cluster": cluster, "task": {"type": "worker", "index": index}}
            pid = running.enter_context(workers._launch(command, config))
            print(pid, file=guard.stdin, flush=True)
        yield workers
