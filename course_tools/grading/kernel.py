"""A throwaway kernel for other people's code. It keeps accidents apart, and is no sandbox."""

import contextlib
import math
import os
import shutil
import site
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import psutil
from huggingface_hub.constants import HF_HUB_CACHE
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionComplete, DeadKernelError
from nbformat.v4 import new_code_cell, new_notebook

from course_tools.measuring import memory_of
from course_utils.exercises.checking import brief
from course_utils.runtime import paths
from course_utils.runtime.startup import pack_settings

MEMORY_LIMIT = 5e9  # bytes, for the kernel and all that it starts
_THREAD_SETTINGS = ["TF_NUM_INTRAOP_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"]


class KernelLost(Exception):
    """The code ended the kernel, or was stopped for its time or its memory."""


class Kernel(NotebookClient):
    def __init__(self) -> None:
        notebook = new_notebook(cells=[new_code_cell()])
        super().__init__(notebook, kernel_name="python3", allow_errors=True, timeout=None)
        self.shutdown_kernel = "immediate"
        self.on_cell_executed = lambda execute_reply, **_: self._reply.update(execute_reply)
        self._reply: dict[str, Any] = {}
        self._value = ""
        self._deadline = math.inf
        self._lost = "ended the kernel"

    def run(self, code: str, deadline: float) -> tuple[str, str]:
        """The text of the code's last expression, and its error as "Name: message", if any."""
        self._deadline, self._value, self._reply = deadline, "", {"content": {}}
        try:
            self.execute_cell(new_code_cell(code), 0, store_history=False)
        except DeadKernelError:
            raise KernelLost(self._lost) from None
        self._deadline, reply = math.inf, self._reply["content"]
        if any(part["source"] == "ask_exit" for part in reply.get("payload", [])):
            raise KernelLost(self._lost)
        if "ename" not in reply:
            return self._value, ""
        return "", f"{reply['ename']}: {brief(reply['evalue'])}"

    def process_message(self, msg: dict[str, Any], cell: Any, cell_index: int) -> None:
        """Output is dropped, so that a flood of it costs no memory here."""
        if msg["msg_type"] == "execute_result":
            self._value = msg["content"]["data"].get("text/plain", "")
        elif msg["content"].get("execution_state") == "idle":
            raise CellExecutionComplete

    def watch(self, finished: threading.Event, stop: threading.Event) -> None:
        """End the kernel and all that it started, at a limit or once either event is set."""
        process = psutil.Process(self.km.provisioner.pid)  # type: ignore[union-attr]
        family, last_look = {process}, False
        while not last_look:
            last_look = finished.wait(0.2) or stop.is_set()
            # Noted as they come, because the children of a dead kernel can no longer be traced.
            with contextlib.suppress(psutil.Error):
                family.update(process.children(recursive=True))
            if memory_of(family) > MEMORY_LIMIT:
                self._lost, last_look = f"used over {MEMORY_LIMIT / 1e9:g} GB of memory", True
            elif time.monotonic() > self._deadline:
                self._lost, last_look = "ran out of time", True
        for member in family:
            with contextlib.suppress(psutil.Error):
                member.kill()


def _environment(folder: str) -> dict[str, str]:
    """The code's ~ is `folder`. Only downloads and libraries are shared with the instructor."""
    return {
        "npm_config_userconfig": str(Path.home() / ".npmrc"),
        **os.environ,
        **paths.settings(),
        **dict.fromkeys(["HOME", "USERPROFILE", "COURSE_HOME", "IPYTHONDIR", "TMPDIR"], folder),
        "HF_HUB_CACHE": HF_HUB_CACHE,
        **pack_settings(),  # the libraries are loaded before a lesson's `start` could do this
        "PYTHONUSERBASE": site.getuserbase(),
        # One core each, so that a score does not depend on how many are graded side by side.
        **dict.fromkeys(_THREAD_SETTINGS, "1"),
        "COURSE_OFFLINE": "1",
        "PIP_NO_INDEX": "1",  # a stray `!pip install` must not change the next one's libraries
    }


def _start(stack: contextlib.ExitStack, folder: str, tries: int = 3) -> Kernel:
    """Jupyter chooses free ports, but another program may take one before the kernel does."""
    kernel, nowhere = Kernel(), subprocess.DEVNULL
    setup = kernel.setup_kernel(
        cwd=folder, env=_environment(folder), stdout=nowhere, stderr=nowhere
    )
    try:
        stack.enter_context(setup)
    except RuntimeError:
        if tries == 1:
            raise
        return _start(stack, folder, tries - 1)
    return kernel


@contextlib.contextmanager
def throwaway_kernel(files: Path | None, stop: threading.Event) -> Iterator[Kernel]:
    """Its folder holds only a copy of `files`. No process or file is left afterwards."""
    finished = threading.Event()
    with (
        tempfile.TemporaryDirectory(prefix="course-grade-", ignore_cleanup_errors=True) as folder,
        contextlib.ExitStack() as stack,
    ):
        kernel = _start(stack, folder)
        watcher = threading.Thread(target=kernel.watch, args=[finished, stop])
        watcher.start()
        try:
            if files:
                shutil.copytree(files, Path(folder, files.name))
            yield kernel
        finally:
            finished.set()
            watcher.join()
