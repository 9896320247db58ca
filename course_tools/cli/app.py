"""`course app`: serve the app, or write it to a folder."""

import argparse
import contextlib
import ipaddress
import socket
import tempfile
import time
from pathlib import Path

from course_utils.export.app import write_app
from course_utils.export.bundle import open_bundle
from course_utils.export.server import LOOPBACK, Server
from course_utils.runtime import CourseError, paths

USUAL_PORT = 8000


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        metavar="BUNDLE",
        help="the folder or name of a saved model, such as my-photos (default: the digit model)",
    )
    where = parser.add_mutually_exclusive_group()
    where.add_argument(
        "--out",
        type=paths.typed,
        metavar="DIR",
        help="write the app's files to DIR, and do not start a server",
    )
    where.add_argument(
        "--lan",
        action="store_true",
        help="let other devices on your network open the app, and print a QR code for your phone",
    )
    parser.add_argument(
        "--port",
        type=int,
        help=f"the port to use (default: {USUAL_PORT}, or a free port if that one is taken)",
    )


def lan_addresses() -> list[str]:
    """This computer's addresses on its networks, the likeliest for a home's Wi-Fi first."""
    import psutil

    up = {name for name, state in psutil.net_if_stats().items() if state.isup}
    found = [
        ipaddress.ip_address(entry.address)
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if name in up and entry.family == socket.AF_INET
    ]
    usable = [str(ip) for ip in found if not (ip.is_loopback or ip.is_link_local)]
    return sorted(usable, key=lambda ip: (not ip.startswith("192.168."), ip.startswith("172.")))


def _listen(folder: Path, host: str, port: int | None) -> Server:
    try:
        return Server(folder, host, USUAL_PORT if port is None else port)
    except (OSError, OverflowError) as error:
        if port is None:
            return Server(folder, host)
        raise CourseError(f"Port {port} cannot be used ({error}). Choose another.") from error


def _invite_phones(addresses: list[str], port: int) -> None:
    import segno

    first, *others = (f"http://{address}:{port}/" for address in addresses)
    print(f"On a phone on the same Wi-Fi, scan this or open {first}")
    segno.make_qr(first).terminal(border=2)
    if others:
        print(f"If that does not open, try {' or '.join(others)}")
    print("Anyone on this network can open the app, and copy its model.")
    print("Drawing and photos work this way. Installing and the live camera need an HTTPS host.")


def run(args: argparse.Namespace) -> None:
    bundle = open_bundle(args.model)
    if args.out:
        print(f"Wrote the app to {write_app(bundle, args.out)}. Any static host can serve it.")
        return
    addresses = lan_addresses() if args.lan else []
    if args.lan and not addresses:
        raise CourseError(
            "This computer is not on a network. Join the phone's Wi-Fi and try again."
        )
    with (
        tempfile.TemporaryDirectory(prefix="course-app-") as folder,
        _listen(
            write_app(bundle, folder), "0.0.0.0" if args.lan else LOOPBACK, args.port
        ) as server,
        contextlib.suppress(KeyboardInterrupt),
    ):
        print(f"The app is at {server.url}")
        if args.lan:
            _invite_phones(addresses, server.port)
        print("Press Ctrl+C to stop.", flush=True)
        while True:
            time.sleep(60)
