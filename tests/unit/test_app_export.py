"""The app's folder, its server and its runtimes. tests/browser runs what they hold."""

import http.client
import os
import re
import shutil
import sys
import tarfile
import types

import pytest

from course_tools.cli import app as command
from course_tools.cli import main
from course_utils.export import runtimes
from course_utils.export.app import show_app, write_app
from course_utils.export.bundle import open_bundle
from course_utils.export.folder import RECORD, digest, write_files
from course_utils.export.server import Server
from course_utils.runtime import CourseError, paths


def contents(folder):
    files = [path for path in folder.rglob("*") if path.is_file() and path.name != RECORD]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def get(port, path, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", port)
    connection.request("GET", path, headers=headers)
    response = connection.getresponse()
    return response.status, response.read()


def test_a_bundles_own_folder_is_not_taken_over(tmp_path):
    bundle = open_bundle(shutil.copytree(open_bundle().folder, tmp_path / "digits"))
    with pytest.raises(CourseError, match="your own file"):
        write_app(bundle, bundle.folder)


@pytest.mark.skipif(os.name == "nt", reason="links need special rights on Windows")
def test_the_earlier_app_is_kept_when_the_course_folder_is_a_link(tmp_path, monkeypatch):
    (disk := tmp_path / "disk").mkdir()
    (link := tmp_path / "image-course").symlink_to(disk)
    monkeypatch.setattr(paths, "output", lambda: link)
    for content in ("first", "second"):
        write_files(link / "app", {"model.tflite": content})
    assert [path.read_text() for path in disk.glob("previous/*/model.tflite")] == ["first"]


def test_course_app_writes_a_folder_that_needs_no_other_host(tmp_path):
    assert main(["app", "--out", str(tmp_path / "é app")]) == 0
    files = contents(tmp_path / "é app")
    assert files["model.tflite"] == open_bundle().tflite.read_bytes()
    assert files["runtime/litert.wasm"].startswith(b"\0asm")
    ours = b"".join(
        text for name, text in files.items() if re.fullmatch(r"\w+\.(js|html|css)", name)
    )
    assert re.findall(rb"https?://(?!127\.0\.0\.1)|\{\{", ours) == []


def test_the_server_gives_out_the_app_and_nothing_else(tmp_path):
    (tmp_path / "secret").write_text("outside")
    folder = write_files(tmp_path / "app", {"index.html": "page", ".git/config": "x", "a/b": "x"})
    if os.name != "nt":
        (folder / "link").symlink_to(tmp_path / "secret")
    with Server(folder) as server:
        assert server.server_address[0] == "127.0.0.1"
        later = {"If-Modified-Since": "Fri, 01 Jan 2100 00:00:00 GMT"}
        assert get(server.port, "/", **later) == (200, b"page")
        for path in ("/../secret", "/%2e%2e/secret", "/link", "/.git/config", "/a/", "/%00"):
            assert get(server.port, path)[0] == 404, path


@pytest.mark.parametrize("lan", [False, True])
def test_course_app_serves_until_interrupted(monkeypatch, capsys, lan):
    servers, pages = [], []

    def listen(folder, host, port):
        servers.append((host, Server(folder, port=port)))  # the test itself stays on loopback
        return servers[0][1]

    def visit_then_interrupt(_seconds):
        pages.append(get(servers[0][1].port, "/")[1])
        raise KeyboardInterrupt

    monkeypatch.setattr(command, "Server", listen)
    monkeypatch.setattr(command, "lan_addresses", lambda: ["192.168.1.7"])
    monkeypatch.setattr(command, "time", types.SimpleNamespace(sleep=visit_then_interrupt))
    assert main(["app", "--port", "0", *["--lan"] * lan]) == 0
    (host, server), said = servers[0], capsys.readouterr().out
    assert host == ("0.0.0.0" if lan else "127.0.0.1")
    assert b'id="pad"' in pages[0]
    assert (f"http://192.168.1.7:{server.port}/" in said and "HTTPS" in said) == lan
    assert (said.count("\n") > 20) == lan, "the QR code"


def test_a_port_in_use_gets_a_message(tmp_path, capsys):
    with Server(tmp_path) as other:
        assert main(["app", "--port", str(other.port)]) == 1
    assert f"Port {other.port} cannot be used" in capsys.readouterr().err


def test_show_app_keeps_one_server_and_uses_colabs_proxy(tmp_path, monkeypatch):
    with pytest.raises(CourseError, match=r"no index\.html"):
        show_app(tmp_path)
    write_files(tmp_path, {"index.html": "page"})
    frames, ports = [], []
    monkeypatch.setattr("IPython.display.display", frames.append)
    show_app(tmp_path)
    output = types.SimpleNamespace(
        serve_kernel_port_as_iframe=lambda port, height: ports.append(port)
    )
    monkeypatch.setitem(sys.modules, "google.colab", types.SimpleNamespace(output=output))
    show_app(str(tmp_path))
    assert [f'src="http://127.0.0.1:{ports[0]}/"' in frame.data for frame in frames] == [True]
    assert get(ports[0], "/") == (200, b"page")


@pytest.fixture
def cdn(home, tmp_path, monkeypatch):
    """A computer without Node, and a CDN with one small file."""
    folder = write_files(tmp_path / "cdn", {"@a/b@1.0/dist/b.js": "code"})
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(runtimes, "FILES", {"b.js": ("@a/b@1.0", "dist/b.js", digest(b"code"))})
    with Server(folder) as server:
        monkeypatch.setattr(runtimes, "CDN", server.url.rstrip("/"))
        yield folder / "@a/b@1.0/dist/b.js"


def test_without_node_the_cdn_fills_and_repairs_the_cache(cdn):
    cached = runtimes.fetch("b.js")
    cached.write_text("damaged")
    assert runtimes.fetch("b.js").read_text() == "code"
    cdn.unlink()
    assert runtimes.fetch("b.js").read_text() == "code"
    cached.unlink()
    with pytest.raises(CourseError, match=r"could not be downloaded.*404"):
        runtimes.fetch("b.js")


def test_a_wrong_download_never_enters_the_cache(cdn, tmp_path):
    cdn.write_text("other code")
    with pytest.raises(CourseError, match="wrong checksum"):
        runtimes.fetch("b.js")
    assert not any(contents(tmp_path / "cache").values()), "nothing but an empty lock"


def test_with_node_a_file_comes_out_of_npms_archive(cdn, monkeypatch):
    def npm_pack(_command, cwd, **_):
        with tarfile.open(f"{cwd}/b.tgz", "w:gz") as archive:
            archive.add(cdn, "package/dist/b.js")
        cdn.unlink()
        return types.SimpleNamespace(returncode=0)

    monkeypatch.setattr(shutil, "which", lambda name: name)
    monkeypatch.setattr(runtimes.subprocess, "run", npm_pack)
    assert runtimes.fetch("b.js").read_text() == "code"


@pytest.mark.skipif(not shutil.which("npm"), reason="no npm is on PATH")
def test_npm_keeps_its_own_offline_switch(home, tmp_path, monkeypatch):
    monkeypatch.setenv("npm_config_offline", "true")
    monkeypatch.setenv("npm_config_cache", str(tmp_path / "npm"))
    monkeypatch.setenv("npm_config_update_notifier", "false")
    with pytest.raises(CourseError, match=r"from npm.*ENOTCACHED"):
        runtimes.fetch("wasm-utils.js")
