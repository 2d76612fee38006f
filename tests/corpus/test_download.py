import gzip
from http.server import BaseHTTPRequestHandler

import pytest

from pipeline import progress
from pipeline.corpus.download import ATTEMPTS, download_gzip
from pipeline.errors import PageqaError
from tests.servers import serving

BODY = gzip.compress(b"line\n" * 1000)
WHOLE, CUT = (200, BODY, {}), (200, BODY[:20], {"Content-Length": len(BODY)})


def download(path, replies):
    """Uses up `replies`, one for each request."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body, headers = replies.pop(0)
            self.send_response(status)
            for name, value in ({"Content-Length": len(body)} | headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    with serving(Handler) as url:
        download_gzip(f"{url}/x.json.gz", path, first_wait=0)


@pytest.mark.parametrize(
    "replies",
    [
        [(503, b"", {}), CUT, (429, b"", {}), WHOLE],
        [(302, b"", {"Location": "/moved.gz"}), WHOLE],
        [(200, BODY, {"Content-Encoding": "gzip"})],
    ],
)
def test_the_whole_file_arrives(tmp_path, replies):
    download(tmp_path / "x.gz", replies)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [BODY]


@pytest.mark.parametrize(
    ("replies", "message"),
    [
        ([(404, b"", {})], "404"),
        ([CUT] * ATTEMPTS, "IncompleteRead"),
        ([(200, b"<html>Sign in</html>", {})], "error page"),
    ],
)
def test_a_failure_names_the_url_and_leaves_nothing(tmp_path, replies, message):
    replies = [*replies, WHOLE]
    with pytest.raises(PageqaError, match=rf"/x\.json\.gz.*{message}"):
        download(tmp_path / "x.gz", replies)
    assert replies == [WHOLE]
    assert not list(tmp_path.iterdir())


def test_a_log_gets_whole_lines_with_time_left_and_only_from_a_long_run(
    tmp_path, monkeypatch, capsys
):
    download(tmp_path / "x.gz", [WHOLE])
    assert "100%" not in capsys.readouterr().err
    monkeypatch.setattr(progress, "LOG_SECONDS", 0)
    download(tmp_path / "x.gz", [WHOLE])
    log = capsys.readouterr().err
    assert "x.json.gz: 100%" in log
    assert "<00:00" in log
    assert "\r" not in log
