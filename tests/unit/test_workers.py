import json
import signal
import socket
import subprocess
import sys
import threading
import time

import psutil
import pytest

from course_utils.runtime import CourseError
from course_utils.runtime import workers as module
from course_utils.runtime.workers import private_network, start_workers

# Behaves as a TensorFlow worker does, without the ten seconds of importing it.
LISTEN = """
import json, os, socket, sys, time
config = json.loads(os.environ["TF_CONFIG"])
index = config["task"]["index"]
addresses = [(a.split(":")[0], int(a.split(":")[1])) for a in config["cluster"]["worker"]]
server = socket.create_server(addresses[index])
"""
MEET = """
while socket.socket().connect_ex(addresses[1 - index]):
    time.sleep(0.05)
server.accept()
print("met", index, addresses[index][1])
"""
HANG = "time.sleep(600)\n"


@pytest.fixture(params=["private", "shared"], autouse=True)
def network(request, monkeypatch):
    if request.param == "shared":
        monkeypatch.setattr(module, "private_network", lambda: False)
        monkeypatch.setenv("COURSE_TRUSTED_NETWORK", "1")
    elif not private_network():
        pytest.skip("this system allows no private network")
    return request.param


@pytest.fixture(autouse=True)
def no_process_left():
    before = set(psutil.Process().children(recursive=True))
    yield
    assert set(psutil.Process().children(recursive=True)) <= before


@pytest.fixture
def script(tmp_path):
    def write(code):
        path = tmp_path / "my wörker.py"
        path.write_text(code, encoding="utf-8")
        return path

    return write


def meet(workers):
    workers.wait(until="met")
    workers.wait(until="met")


def assert_ports_closed(lines):
    assert len(lines) == 2
    for line in lines:
        with socket.socket() as client:
            assert client.connect_ex(("127.0.0.1", int(line.split()[-1]))) != 0


def test_workers_find_each_other_and_their_output_is_shown(script, capsys):
    with start_workers(script(LISTEN + MEET + "print(sys.argv[1:])"), "é b", 3) as workers:
        workers.wait()
    assert sorted(line[:5] for line in workers.lines if "met" in line) == ["met 0", "met 1"]
    assert workers.lines.count("['é b', '3']") == 2
    assert capsys.readouterr().out.splitlines() == workers.lines


def test_only_a_private_network_hides_the_other_interfaces(script, network):
    code = "import json, socket; print(json.dumps(socket.if_nameindex()))"
    code += "; import psutil; print([n for n, s in psutil.net_if_stats().items() if s.isup])"
    with start_workers(script(code), count=1) as workers:
        workers.wait()
    if network == "private":
        assert workers.lines[1] == "['lo']"
    else:
        assert workers.lines[0] == json.dumps(socket.if_nameindex())


def test_a_failed_cell_leaves_nothing(script):
    with pytest.raises(ZeroDivisionError), start_workers(script(LISTEN + MEET + HANG)) as workers:
        meet(workers)
        _ = 1 / 0
    assert_ports_closed(workers.lines)


def test_an_interrupted_cell_leaves_nothing(script, request):
    # A shell's background jobs ignore SIGINT, and a kernel never does.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    with pytest.raises(KeyboardInterrupt), start_workers(script(LISTEN + MEET + HANG)) as workers:
        meet(workers)
        threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
        workers.wait()
    assert_ports_closed(workers.lines)


def test_a_killed_worker_is_named_and_stops_the_rest(script):
    with start_workers(script(LISTEN + MEET + HANG)) as workers:
        meet(workers)
        workers.kill(1)
        with pytest.raises(CourseError, match="Worker 1 was killed"):
            workers.wait()
    assert_ports_closed(workers.lines)


def test_a_worker_that_fails_on_starting_gives_its_error(script):
    code = LISTEN + "if index: import no_such_library\n" + HANG
    with (
        pytest.raises(CourseError, match=r"(?s)Worker 1 failed.*no_such_library"),
        start_workers(script(code)) as workers,
    ):
        workers.wait()


def test_a_worker_that_never_starts_gives_a_message(script):
    code = LISTEN.replace("server =", "time.sleep(600 * index)\nserver =") + MEET
    with (
        pytest.raises(CourseError, match="may never have started"),
        start_workers(script(code), patience=0.5) as workers,
    ):
        workers.wait()


def test_waiting_for_words_that_never_come_gives_a_message(script):
    with start_workers(script("pass")) as workers, pytest.raises(CourseError, match="epoch 1"):
        workers.wait(until="epoch 1")


def test_a_killed_kernel_leaves_nothing(script, network):
    code = f"""
import sys
from course_utils.runtime import workers
workers.private_network = lambda: {network == "private"}
with workers.start_workers(sys.argv[1]) as running:
    running.wait()
"""
    command = [sys.executable, "-c", code, str(script(LISTEN + MEET + HANG))]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as kernel:
        lines = [kernel.stdout.readline() for _ in range(2)]
        family = psutil.Process(kernel.pid).children(recursive=True)
        kernel.kill()
    assert len(family) >= 3

    def alive(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    deadline = time.monotonic() + 60
    while any(map(alive, family)):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert_ports_closed(lines)


def test_open_ports_need_the_users_word(script, monkeypatch):
    monkeypatch.setattr(module, "private_network", lambda: False)
    monkeypatch.delenv("COURSE_TRUSTED_NETWORK", raising=False)
    with pytest.raises(CourseError, match="COURSE_TRUSTED_NETWORK"), start_workers(script):
        pass
