"""Downloads that retry, and leave a whole file or none."""

from pathlib import Path

import requests
import urllib3
from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_exponential

from pipeline.errors import PageqaError
from pipeline.files import staged
from pipeline.progress import progress

ATTEMPTS = 5
TIMEOUT_SECONDS = 60
GZIP_MAGIC = b"\x1f\x8b"
NETWORK_ERRORS = (requests.RequestException, urllib3.exceptions.HTTPError)


def download_gzip(url: str, path: Path, first_wait: float = 1.0) -> None:
    retrying = Retrying(
        retry=retry_if_exception(_is_transient),
        stop=stop_after_attempt(ATTEMPTS),
        wait=wait_exponential(multiplier=first_wait),
        reraise=True,
    )
    with staged(path) as draft:
        try:
            retrying(_fetch, url, draft)
        except NETWORK_ERRORS as error:
            raise PageqaError(
                f"could not download {url}: {error}\n"
                "  Set data.source to another base URL, or to a folder that holds the files."
            ) from error
        # Otherwise DVC would cache an error page, and never ask for the file again.
        with draft.open("rb") as file:
            if file.read(2) != GZIP_MAGIC:
                raise PageqaError(f"{url} sent something other than gzip, perhaps an error page")


def _fetch(url: str, path: Path) -> None:
    headers = {"Accept-Encoding": "identity"}
    with requests.get(url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS) as response:
        response.raise_for_status()
        length = response.headers.get("Content-Length", "")
        size = int(length) if length.isdecimal() else None
        with path.open("wb") as file, progress(url.rpartition("/")[2], size, "B") as bar:
            # Raw, because some servers label .gz files as Content-Encoding: gzip.
            for block in response.raw.stream(2**20, decode_content=False):
                bar.update(file.write(block))


def _is_transient(error: BaseException) -> bool:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return error.response.status_code in (408, 429) or error.response.status_code >= 500
    # A malformed URL raises a network error that is also a ValueError.
    return isinstance(error, NETWORK_ERRORS) and not isinstance(error, ValueError)
