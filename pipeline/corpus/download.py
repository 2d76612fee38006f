"""Downloads that resume, and give a whole file or none."""

import gzip
import hashlib
import shutil
import zlib
from pathlib import Path

import requests
from filelock import FileLock
from tenacity import Retrying, retry_if_exception, wait_exponential

from pipeline.errors import PageqaError
from pipeline.runtime.progress import progress
from pipeline.tracking.digests import data_digest

ATTEMPTS = 5
TIMEOUT_SECONDS, LONGEST_WAIT_SECONDS = 60, 10
BLOCK_BYTES = 2**14
GZIP_MAGIC = b"\x1f\x8b"


class _NotWholeError(Exception):
    """The server said that it had sent everything."""


class NotPublishedError(PageqaError):
    """The server has no such file."""


def cached_gzip(url: str, folder: Path, sha256: str | None) -> Path | None:
    """Downloaded once into `folder`, whoever asks. None if the server has no such file."""
    path = folder / _key(url + (sha256 or "").lower()) / url.rpartition("/")[2]
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.parent.with_suffix(".held")):
        try:
            if not path.exists():
                download_gzip(url, path, folder, sha256)
        except NotPublishedError:
            return None
    return path


def download_gzip(
    url: str, path: Path, unfinished: Path, sha256: str | None = None, first_wait: float = 1.0
) -> None:
    """What arrived before a connection broke stays in the folder `unfinished`, for the next run."""
    unfinished.mkdir(parents=True, exist_ok=True)
    part = unfinished / f"{_key(url)}.partial"
    furthest, stalls = 0, 0

    def has_stalled(_: object) -> bool:
        """An attempt that got further than any before does not count."""
        nonlocal furthest, stalls
        size = part.stat().st_size if part.exists() else 0
        furthest, stalls = max(furthest, size), 1 if size > furthest else stalls + 1
        return stalls >= ATTEMPTS

    retrying = Retrying(
        retry=retry_if_exception(_is_transient),
        stop=has_stalled,
        wait=wait_exponential(multiplier=first_wait, max=LONGEST_WAIT_SECONDS),
        reraise=True,
    )
    with FileLock(part.with_suffix(".lock")):  # Queued experiments share the folder.
        try:
            retrying(_fetch, url, part)
        except (requests.RequestException, _NotWholeError) as error:
            if isinstance(error, _NotWholeError):
                part.unlink(missing_ok=True)
            advice = "Run this again to resume, or set" if part.exists() else "Set"
            is_absent = getattr(getattr(error, "response", None), "status_code", 0) == 404
            raise (NotPublishedError if is_absent else PageqaError)(
                f"could not download {url}: {error}\n"
                f"  {advice} data.source to another base URL, or to a folder that holds the files."
            ) from error
        if sha256 and (found := data_digest(part)) != sha256.lower():
            part.unlink()
            raise PageqaError(f"{url} has the SHA-256 {found}, and data.sha256 gives {sha256}")
        shutil.move(part, path)


def _key(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _fetch(url: str, part: Path) -> None:
    held = part.stat().st_size if part.exists() else 0
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={held}-"} if held else {})
    with requests.get(url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS) as response:
        if not (held and response.status_code == requests.codes.range_not_satisfiable):
            response.raise_for_status()
            is_rest = response.status_code == requests.codes.partial_content
            _save(url, response, part, held if is_rest else 0)
    _require_whole(url, part)


def _save(url: str, response: requests.Response, part: Path, start: int) -> None:
    # Some servers label .gz files as Content-Encoding: gzip, which requests unpacks.
    response.raw.headers.discard("Content-Encoding")
    left = response.raw.length_remaining
    with (
        part.open("ab" if start else "wb") as file,
        progress(url.rpartition("/")[2], left and start + left, "B", initial=start) as bar,
    ):
        for block in response.iter_content(BLOCK_BYTES):
            bar.update(file.write(block))


def _require_whole(url: str, part: Path) -> None:
    """gzip's own checksum finds a cut file, and one that changed between two attempts."""
    with part.open("rb") as file:
        opening = file.read(len(GZIP_MAGIC))
    if not GZIP_MAGIC.startswith(opening):
        part.unlink()
        raise PageqaError(f"{url} sent something other than gzip, perhaps an error page")
    try:
        with gzip.open(part) as file:
            while file.read(2**20):
                pass
        if opening != GZIP_MAGIC:
            raise EOFError
    except EOFError:
        raise _NotWholeError("the file is cut off") from None
    except (zlib.error, gzip.BadGzipFile):
        part.unlink()
        raise _NotWholeError("the file is damaged") from None


def _is_transient(error: BaseException) -> bool:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return error.response.status_code in (408, 429) or error.response.status_code >= 500
    # A malformed URL raises a network error that is also a ValueError.
    is_network = isinstance(error, requests.RequestException) and not isinstance(error, ValueError)
    return is_network or isinstance(error, _NotWholeError)
