"""One input file: its text, the limits on it, and what there is to say about it."""

import shutil
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TextIO
from zipfile import ZipFile, is_zipfile

from ..errors import InputError
from .columns import Columns
from .values import one_line

MAX_BYTES = 256 * 2**20  # of a file that is loaded whole or unpacked, and of a line of a streamed one
HEAD_CHARS = 2**16
MAX_UTTERANCE_CHARS = 1_000_000


@dataclass(slots=True)
class Report:
    """How a file was read: its format, the field used for each role, and each (place, text, reason) left out."""

    format: str = ""
    fields: dict[str, str] = field(default_factory=dict)
    set_aside: list[tuple[str, str, str]] = field(default_factory=list)


@dataclass(slots=True)
class Source:
    """A file that can be read more than once, and the user's options for it."""

    path: Path
    name: str
    stem: str
    encoding: str
    columns: Columns
    speakers: Collection[str] | None
    labelled: bool
    warn: Callable[[str], None]
    report: Report
    inspected: bool  # Otherwise nothing that is set aside is kept, so that memory stays flat.
    warned: set[str] = field(default_factory=set)

    def error(self, cause: str, place: str | None = None) -> InputError:
        return InputError(f"{self.name}, {place}: {cause}" if place else f"{self.name}: {cause}")

    def doubt(self, kind: str, cause: str, place: str | None = None) -> None:
        """Warn of a reading that could be wrong, once for each kind."""
        if kind not in self.warned:
            self.warned.add(kind)
            self.warn(str(self.error(cause, place)))

    def set_aside(self, place: str | int, text: object, reason: str) -> None:
        """Note something that is not speech. A number is a line's."""
        if self.inspected:
            where = f"line {place}" if isinstance(place, int) else place
            self.report.set_aside.append((where, one_line(text), reason))

    def too_long(self, place: str) -> InputError:
        return self.error(f"one utterance is over the limit of {MAX_UTTERANCE_CHARS:,} characters", place)

    def check_size(self, size: int, what: str = "the file") -> None:
        if size > MAX_BYTES:
            raise self.error(f"{what} is over the limit of {MAX_BYTES >> 20} MB; split it")

    @contextmanager
    def parsing(self, kind: str) -> Iterator[None]:
        """Check the size, and name the file where a library cannot read it."""
        self.check_size(self.path.stat().st_size)
        try:
            if is_zipfile(self.path):
                with ZipFile(self.path) as archive:
                    unpacked = sum(part.file_size for part in archive.infolist())
                self.check_size(unpacked, f"the unpacked {kind.split()[-1]}")
            yield
        except (InputError, OSError, MemoryError):
            raise
        except ImportError:
            raise self.error(f"reading {kind} needs: pip install 'spacy-posdar[linguistics]'") from None
        except Exception as error:  # Each library has its own, and pympi raises plain ones.
            cause = f"not {kind}, or a damaged file or one with a password ({one_line(error)[:200]})"
            raise self.error(cause) from None

    def head(self) -> str:
        """Enough of the text to recognise its format."""
        with self._open() as file:
            head = file.read(HEAD_CHARS).lstrip("\ufeff")
        if "\0" in head:
            raise self._undecodable("\0")
        return head

    def text(self) -> str:
        self.check_size(self.path.stat().st_size)
        with self._open() as file:
            return file.read().replace("\ufeff", "").rstrip("\x1a")

    def lines(self, newline: str | None = None) -> Iterator[str]:
        with self._open(newline) as file:
            for number, line in enumerate(iter(partial(file.readline, MAX_BYTES + 1), ""), 1):
                self.check_size(len(line), f"line {number}")
                yield line.strip("\ufeff\x1a")

    @contextmanager
    def _open(self, newline: str | None = None) -> Iterator[TextIO]:
        try:
            file = self.path.open(encoding=self.encoding, newline=newline)
        except LookupError:
            raise self.error(f"--encoding {self.encoding} is not a known text encoding") from None
        try:
            with file:
                yield file
        except UnicodeDecodeError:
            raise self._undecodable("\ufffd") from None
        except UnicodeError as error:
            raise self.error(f"{error}; name the right --encoding", "line 1") from None

    def _undecodable(self, mark: str) -> InputError:
        with self.path.open(encoding=self.encoding, errors="replace") as file:
            number = next((number for number, line in enumerate(file, 1) if mark in line), 1)
        cause = f"not {self.encoding} text; name its encoding, as in --encoding cp1252 or --encoding utf-16"
        return self.error(cause, f"line {number}")


@contextmanager
def rereadable(source: Source) -> Iterator[None]:
    """Copy a pipe or standard input ("-") to a file, since tables are read twice."""
    piped = str(source.path) == "-"
    try:
        with ExitStack() as stack:
            if piped or source.path.is_fifo():
                pipe = sys.stdin.buffer if piped else stack.enter_context(source.path.open("rb"))
                source.path = Path(stack.enter_context(TemporaryDirectory()), "input")
                with source.path.open("wb") as copy:
                    shutil.copyfileobj(pipe, copy)
            yield
    except OSError as error:
        raise source.error(error.strerror or str(error)) from None
