"""A throwaway kernel for other people's code. It keeps accidents apart, and is no sandbox."""

import contextlib
import os
import queue
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from typing import Any

import psutil
from jupyter_client.manager import KernelManager

from course_utils.runtime import paths


class KernelLost(Exception):
    """The code ended the kernel, or did not end in time."""


@contextlib.contextmanager
def throwaway_kernel() -> Iterator[Callable[..., Any]]:
    """Yield `execute(code, deadline, **expressions)`. No process or file is left afterwards."""
    started: set[psutil.Process] = set()

    def note_processes() -> None:
        # Noted as they come, because those of a kernel that has died can no longer be traced.
        with contextlib.suppress(psutil.NoSuchProcess):
            started.update(process.children(recursive=True))

    def execute(code: str, deadline: float, **expressions: str) -> Any:
        client.execute(code, user_expressions=expressions, allow_stdin=False, stop_on_error=False)
        while time.monotonic() < deadline:
            try:
                reply = client.get_shell_msg(timeout=0.5)["content"]
            except queue.Empty:
                if not manager.is_alive():
                    raise KernelLost("ended the kernel") from None
                continue
            finally:
                note_processes()
            if any(part["source"] == "ask_exit" for part in reply.get("payload", [])):
                raise KernelLost("ended the kernel")
            return reply
        raise KernelLost("ran out of time")

    with tempfile.TemporaryDirectory(prefix="course-grade-", ignore_cleanup_errors=True) as folder:
        environment = {
            **os.environ,
            **paths.settings(),
            **dict.fromkeys(["COURSE_HOME", "IPYTHONDIR", "TMPDIR"], folder),
            "COURSE_PROFILE": "quick",
            "COURSE_OFFLINE": "1",
            "PIP_NO_INDEX": "1",  # a stray `!pip install` must not change the next one's libraries
        }
        manager = KernelManager(kernel_name="python3")
        nowhere = subprocess.DEVNULL
        manager.start_kernel(cwd=folder, env=environment, stdout=nowhere, stderr=nowhere)
        process = psutil.Process(manager.provisioner.pid)  # type: ignore[union-attr]
        client = manager.client()
        try:
            # Nothing listens to output, so a flood of it costs no memory here.
            client.start_channels(iopub=False, stdin=False, hb=False, control=False)
            yield execute
        finally:
            note_processes()
            for child in started:
                with contextlib.suppress(psutil.NoSuchProcess):
                    child.kill()
            client.stop_channels()
            manager.shutdown_kernel(now=True)
