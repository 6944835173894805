"""Downloads that retry, resume and check what they got."""

import subprocess
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import requests
import tenacity
import urllib3

from scionmt.errors import UserError
from scionmt.files import digest, write_text

_ATTEMPTS = 8
_LONGEST_WAIT = 120


class Missing(UserError):
    """The server has no such file."""


class _Passing(Exception):
    """A failure that another try may not meet."""

    def __init__(self, cause: str, wait: float | None = None) -> None:
        super().__init__(cause)
        self.wait = wait


def mirrored(url: str, mirrors: Mapping[str, str]) -> str:
    start = max(filter(url.startswith, mirrors), key=len, default=None)
    return url if start is None else mirrors[start] + url.removeprefix(start)


def verify(path: Path, checksum: str) -> str | None:
    """What is wrong with the file, if it does not have this `algorithm:digest`."""
    algorithm, _, expected = checksum.partition(":")
    found = digest(path, algorithm)
    return None if found == expected else f"its {algorithm} is {found}, not {expected}"


def download(url: str, part: Path, report: Callable[[float, str], None]) -> None:
    """Complete the file `part`, carrying on from what an earlier try left there."""

    def pause(state: tenacity.RetryCallState) -> float:
        assert state.outcome is not None
        asked = getattr(state.outcome.exception(), "wait", None)
        return min(_LONGEST_WAIT, 2 ** (state.attempt_number - 2) if asked is None else asked)

    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception_type(_Passing),
        stop=tenacity.stop_after_attempt(_ATTEMPTS),
        wait=pause,
        reraise=True,
    )
    try:
        retrying(_attempt, url, part, report)
    except _Passing as error:
        raise UserError(f"{url}: {error}, on the last of {_ATTEMPTS} tries") from None


def _attempt(url: str, part: Path, report: Callable[[float, str], None]) -> None:
    # The server's name for the version that `part` is of. Without one, resuming could splice two.
    version = part.with_name(part.name + ".version")
    headers = {"Accept-Encoding": "identity"}
    if part.exists() and version.exists() and (known := version.read_text()):
        headers |= {"Range": f"bytes={part.stat().st_size}-", "If-Range": known}
    try:
        with requests.get(url, headers=headers, stream=True, timeout=60) as response:
            _check_status(url, response, part)
            if response.status_code != requests.codes.partial_content:
                part.unlink(missing_ok=True)
                tag = response.headers.get("ETag") or response.headers.get("Last-Modified", "")
                write_text(version, tag)
            with part.open("ab") as stream:
                total = stream.tell() + int(response.headers.get("Content-Length", 0))
                # urllib3 raises if the body ends before its stated length or its last chunk.
                while block := response.raw.read1(1 << 20, decode_content=False):
                    stream.write(block)
                    done = stream.tell()
                    report(done / total if total >= done else 0, f"{done / 1e6:.0f} MB")
    except requests.exceptions.SSLError as error:
        raise UserError(f"{url}: the connection can't be trusted: {error}") from None
    except (requests.ConnectionError, requests.Timeout, urllib3.exceptions.HTTPError) as error:
        raise _Passing(f"the connection failed ({error})") from None
    except requests.RequestException as error:
        raise UserError(f"{url}: {error}") from None
    version.unlink()


def _check_status(url: str, response: requests.Response, part: Path) -> None:
    status = response.status_code
    answer = f"the server answered {status} {response.reason}"
    if status == requests.codes.range_not_satisfiable:
        part.unlink(missing_ok=True)
        raise _Passing(answer, wait=0)
    if status in (408, 429) or status >= 500:
        wait = response.headers.get("Retry-After", "")
        raise _Passing(answer, int(wait) if wait.isdecimal() else None)
    if not response.ok:
        raise (Missing if status == 404 else UserError)(
            f"{url}: {answer}. Correct its name, or point to a local copy."
        )
    if response.headers.get("Content-Type", "").startswith("text/html"):
        raise UserError(f"{url}: the server sent a web page, not a corpus")


def download_wheel(requirement: str, checksum: str, folder: Path) -> None:
    """Fetch one wheel into `folder` with pip, which knows the user's index. Nothing in it runs."""
    with TemporaryDirectory() as scratch:
        pinned = Path(scratch, "requirements.txt")
        pinned.write_text(f"{requirement} --hash={checksum}\n")
        options = "--no-deps --only-binary :all: --ignore-requires-python --require-hashes"
        command = [sys.executable, "-m", "pip", "download", *options.split()]
        done = subprocess.run(
            [*command, "-r", pinned, "-d", folder], capture_output=True, text=True
        )
    if done.returncode:
        cause = done.stderr[max(0, done.stderr.find("ERROR")) :].strip()
        raise UserError(f"{requirement}: pip could not fetch it.\n{cause}")
