import gzip
import hashlib
from http.server import BaseHTTPRequestHandler
from random import Random

import pytest

from pipeline.corpus.download import ATTEMPTS, download_gzip
from pipeline.errors import PageqaError
from pipeline.runtime import progress
from tests.servers import serving

BODY, OTHER = (gzip.compress(Random(seed).randbytes(200_000)) for seed in (1, 2))
WHOLE, CUT = (200, BODY, {}), (200, BODY[:100_000], {"Content-Length": len(BODY)})
CUT_SILENTLY = (200, BODY[:100_000], {"Content-Length": None})
BUSY, ALL_HERE = (503, b"", {}), (416, b"", {"Content-Range": f"bytes */{len(BODY)}"})


def rest_of(body):
    def reply(start):
        whole = f"bytes {start}-{len(body) - 1}/{len(body)}"
        return (206, body[start:], {"Content-Range": whole}) if start else (200, body, {})

    return reply


def in_part(start):
    status, body, headers = rest_of(BODY)(start)
    return status, body[:20_000], headers | {"Content-Length": len(body)}


@pytest.fixture
def server(tmp_path):
    """It uses up its `replies`, one for each request."""

    class Server(BaseHTTPRequestHandler):
        def do_GET(self):
            Server.starts.append(int(self.headers.get("Range", "0").strip("bytes=-")))
            reply = Server.replies.pop(0)
            status, body, headers = reply(Server.starts[-1]) if callable(reply) else reply
            self.send_response(status)
            for name, value in ({"Content-Length": len(body)} | headers).items():
                if value is not None:
                    self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        @staticmethod
        def download(replies, sha256=None):
            Server.replies, Server.starts = list(replies), []
            download_gzip(f"{url}/x.json.gz", tmp_path / "x.gz", tmp_path / "parts", sha256, 0)

        @staticmethod
        def kept():
            files = (path for path in tmp_path.rglob("*.*") if path.suffix != ".lock")
            return [path.read_bytes() for path in files]

    with serving(Server) as url:
        yield Server


@pytest.mark.parametrize(
    "replies",
    [
        [BUSY, CUT, (429, b"", {}), WHOLE],
        [(302, b"", {"Location": "/moved.gz"}), WHOLE],
        [(200, BODY, {"Content-Encoding": "gzip"})],
        [*[in_part] * 6, rest_of(BODY)],
        [CUT_SILENTLY, rest_of(BODY)],
        [(200, OTHER[:100_000], CUT[2]), rest_of(BODY), rest_of(BODY)],  # The file changed.
    ],
)
def test_the_whole_file_arrives(server, replies):
    server.download(replies, hashlib.sha256(BODY).hexdigest().upper())
    assert (server.kept(), server.replies) == ([BODY], [])


def test_a_broken_download_resumes_in_this_run_or_the_next(server, tmp_path):
    server.download([CUT, rest_of(BODY)])
    assert server.starts[1] > 80_000
    (tmp_path / "x.gz").unlink()
    with pytest.raises(PageqaError, match="again to resume"):
        server.download([CUT, *[BUSY] * ATTEMPTS])
    assert not (tmp_path / "x.gz").exists()
    server.download([rest_of(BODY)])
    assert server.starts[0] > 80_000
    assert server.kept() == [BODY]


@pytest.mark.parametrize(
    ("replies", "message"),
    [
        ([(404, b"", {})], "404"),
        ([CUT_SILENTLY] * ATTEMPTS, "cut off"),
        ([(200, b"", {})] * ATTEMPTS, "cut off"),
        ([(200, b"<html>Sign in</html>", {})], "error page"),
        ([(200, OTHER, {})], r"data\.sha256"),
    ],
)
def test_a_failure_names_the_url_and_leaves_nothing(server, replies, message):
    with pytest.raises(PageqaError, match=rf"/x\.json\.gz.*{message}"):
        server.download([*replies, WHOLE], hashlib.sha256(BODY).hexdigest())
    assert (server.kept(), server.replies) == ([], [WHOLE])


def test_a_whole_file_that_a_killed_run_left_is_taken(server, tmp_path):
    with pytest.raises(PageqaError):
        server.download([CUT, *[BUSY] * ATTEMPTS])
    next(tmp_path.glob("parts/*.partial")).write_bytes(BODY)
    server.download([ALL_HERE])
    assert server.kept() == [BODY]


def test_a_log_gets_whole_lines_with_time_left_and_only_from_a_long_run(
    server, monkeypatch, capsys
):
    server.download([WHOLE])
    assert "100%" not in capsys.readouterr().err
    monkeypatch.setattr(progress, "LOG_SECONDS", 0)
    server.download([WHOLE])
    log = capsys.readouterr().err
    assert "x.json.gz: 100%" in log
    assert "<00:00" in log
    assert "\r" not in log
