"""A file to read, whether it lies on disk, is compressed, or is inside an archive."""

import bz2
import codecs
import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any

from scionmt.errors import UserError, nearest

MAX_LINE = 1_000_000
"""Characters."""
MAX_RATIO = 300
"""How many times its packed size a file may unpack to, once it is over `_SMALL` bytes."""
_SMALL = 4_000_000

_UNPACKERS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": gzip.open,
    ".xz": lzma.open,
    ".bz2": bz2.open,
}
_TARS = (".tar", ".tgz", ".tar.gz", ".tar.xz", ".tar.bz2")
_DAMAGE = (
    EOFError,
    zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
    NotImplementedError,
    tarfile.TarError,
    gzip.BadGzipFile,
)


@contextmanager
def _blaming(label: object) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise UserError(f"{label}: the file is damaged or cut short: {error}") from None
    except OSError as error:
        raise UserError(f"{label}: {error.strerror or error}") from None


def _check_ratio(unpacked: int, packed: int, label: str) -> None:
    if unpacked > max(_SMALL, MAX_RATIO * packed):
        raise UserError(
            f"{label}: unpacks to over {MAX_RATIO} times its size, which is the limit. If "
            "it really "
            "is a corpus, unpack it first."
        )


def check_zip(file: IO[bytes], label: str) -> None:
    for info in zipfile.ZipFile(file).infolist():
        _check_ratio(info.file_size, info.compress_size, label)


class _Unpacking(io.RawIOBase):
    def __init__(self, stream: IO[bytes], raw: IO[bytes], label: str) -> None:
        self._stream, self._raw, self._label, self._count = stream, raw, label, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        block = self._stream.read(len(buffer))
        buffer[: len(block)] = block
        self._count += len(block)
        _check_ratio(self._count, self._raw.tell(), self._label)
        return len(block)


@dataclass(frozen=True)
class Member:
    label: str
    """For messages."""
    name: str
    path: Path
    opener: Callable[[IO[bytes]], AbstractContextManager[IO[bytes]]]
    """Finds the member in the file at `path`."""
    encoding: str | None = None

    @property
    def suffix(self) -> str:
        """In lower case, and without that of any compression."""
        path = PurePosixPath(self.name.lower())
        return (path.with_suffix("") if path.suffix in _UNPACKERS else path).suffix

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with _blaming(self.label), ExitStack() as stack:
            raw = stack.enter_context(self.path.open("rb"))
            stream = stack.enter_context(self.opener(raw))
            if unpack := _UNPACKERS.get(PurePosixPath(self.name.lower()).suffix):
                stream = stack.enter_context(unpack(stream))
            yield (
                raw
                if stream is raw
                else io.BufferedReader(_Unpacking(stream, raw, self.label), 1 << 16)
            )

    def lines(self) -> Iterator[str]:
        with self.open() as stream:
            yield from text_lines(stream, self.label, self.encoding)


def text_lines(stream: IO[bytes], label: str, encoding: str | None = None) -> Iterator[str]:
    """Lines without their LF. No other character ends one."""
    decoder = codecs.getincrementaldecoder(encoding or "utf-8-sig")()
    read = getattr(stream, "read1", stream.read)
    count, rest, block = 0, "", b"start"
    while block:
        block = read(1 << 16)
        try:
            text = rest + decoder.decode(block, final=not block)
            fault = text.count("\n", 0, text.index("\0")) if "\0" in text else None
        except UnicodeError as error:
            fault = getattr(error, "object", b"").count(b"\n", 0, getattr(error, "start", 0))
        if fault is not None:
            raise UserError(
                f"{label}, line {count + fault + 1}: this is not {encoding or 'UTF-8'} text. Save "
                "the file as UTF-8, or name its `encoding`, such as cp1252 or utf-16."
            )
        *lines, rest = text.split("\n")
        if len(lines[0] if lines else rest) > MAX_LINE:
            raise UserError(
                f"{label}, line {count + 1}: longer than the limit of {MAX_LINE:,} characters. "
                "Lines must end in LF or CRLF."
            )
        count += len(lines)
        yield from lines
    if not count and rest.strip().count("\r") > 1:
        raise UserError(f"{label}: its lines end in CR alone. Save it with LF or CRLF line ends.")
    if rest:
        yield rest


def is_archive(path: Path) -> bool:
    return path.name.lower().endswith((".zip", *_TARS))


def plain_file(path: Path, encoding: str | None) -> Member:
    return Member(str(path), path.name, path, nullcontext, encoding)


def archive_names(path: Path) -> list[str]:
    """The files in an archive, without the shadows that macOS adds."""
    with _blaming(path):
        if path.suffix.lower() == ".zip":
            with zipfile.ZipFile(path) as zipped:
                names = [info.filename for info in zipped.infolist() if not info.is_dir()]
        else:
            with tarfile.open(path, "r|*") as tar:
                names = [info.name.removeprefix("./") for info in tar if info.isfile()]
    return [name for name in names if not PurePosixPath(name).name.startswith(".")]


def archive_member(path: Path, name: str, encoding: str | None) -> Member:
    @contextmanager
    def opener(raw: IO[bytes]) -> Iterator[IO[bytes]]:
        if path.suffix.lower() == ".zip":
            check_zip(raw, str(path))
            with zipfile.ZipFile(raw) as zipped:
                if name in zipped.namelist():
                    if zipped.getinfo(name).flag_bits & 1:
                        raise UserError(f"{path}: {name} needs a password; unpack it first")
                    with zipped.open(name) as stream:
                        yield stream
                    return
        else:
            with tarfile.open(fileobj=raw) as tar:
                for info in tar:
                    if info.name.removeprefix("./") == name and (found := tar.extractfile(info)):
                        yield found
                        return
        raise UserError(f"{path} has no member '{name}'. {nearest(name, archive_names(path))}")

    return Member(f"{path}: {name}", name, path, opener, encoding)
