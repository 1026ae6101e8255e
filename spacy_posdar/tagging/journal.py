"""The record, kept in an archive's output folder, of which outputs we wrote and from what."""

import json
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from spacy_posdar.files import atomic_write

JOURNAL = ".posdar-finished"
_VERSION = 1


class Entry(NamedTuple):
    output: str  # relative to the folder
    source: str
    made_from: str  # a digest of the input, the model and the options
    digest: str  # of the output


class Journal:
    """A line is added before its output is put in place, and the output's earlier lines stay until it is.

    So wherever a run is killed, an output of ours has the digest of one of its lines, which says what it holds.
    """

    def __init__(self, folder: Path) -> None:
        self.path = folder / JOURNAL
        self.entries: dict[str, list[Entry]] = {}
        for line in self.path.read_bytes().splitlines() if self.path.exists() else []:
            with suppress(ValueError, TypeError):  # a line that was cut short
                version, *fields = json.loads(line)
                if version == _VERSION:
                    entry = Entry(*fields)
                    self.entries.setdefault(entry.output, []).append(entry)

    def announce(self, entries: list[Entry]) -> None:
        with self.path.open("ab") as stream:
            stream.write(_lines(entries))

    def confirm(self, entry: Entry) -> None:
        self.entries[entry.output] = [entry]

    def tidy(self) -> None:
        """Keep only whole lines that still count, in an order that does not depend on the workers."""
        with atomic_write(self.path) as stream:
            stream.write(_lines(chain.from_iterable(own for _, own in sorted(self.entries.items()))))


def _lines(entries: Iterable[Entry]) -> bytes:
    return "".join(f"{json.dumps([_VERSION, *entry])}\n" for entry in entries).encode()
