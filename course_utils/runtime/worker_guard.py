"""A process that outlives a killed kernel just long enough to end that kernel's workers.

It reads their ids from its input, which the system closes however the kernel dies.
"""

import contextlib
import socket
import struct
import sys

import psutil


def switch_loopback_on() -> None:
    """A new Linux network namespace has only a loopback interface, and that starts off."""
    import fcntl

    set_flags, up = 0x8914, 1  # SIOCSIFFLAGS and IFF_UP
    with socket.socket() as handle:
        fcntl.ioctl(handle, set_flags, struct.pack("16sH22x", b"lo", up))


def main() -> None:
    if "--new-network" in sys.argv:
        switch_loopback_on()
    print("ready", flush=True)
    workers = []
    for line in sys.stdin:
        with contextlib.suppress(psutil.NoSuchProcess):
            workers.append(psutil.Process(int(line)))  # this notices when an id is used again
    for worker in workers:
        with contextlib.suppress(psutil.NoSuchProcess):
            worker.kill()


if __name__ == "__main__":
    main()
