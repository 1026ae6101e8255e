"""Reading a corpus's files out of a zip archive, and checking that they are the expected ones."""

import hashlib
import re
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from spacy_posdar.errors import InputError

Files = dict[str, bytes]
Splits = dict[str, list[str]]


def split_ids(corpus: str) -> Splits:
    """The dialogue ids of the train, dev and test splits of `swda`, `mrda` or `ami`."""
    lines = (files("spacy_posdar.corpora") / "splits.tsv").read_text(encoding="utf-8").splitlines()
    return {split: ids for name, split, *ids in map(str.split, lines) if name == corpus}


def content_digest(dialogues: dict[str, Files]) -> str:
    """A SHA-256 over files' names and bytes, whatever their order and folders."""
    contents = {name: data for group in dialogues.values() for name, data in group.items()}
    listing = "".join(f"{hashlib.sha256(contents[name]).hexdigest()}  {name}\n" for name in sorted(contents))
    return hashlib.sha256(listing.encode()).hexdigest()


@dataclass(frozen=True)
class Download(ABC):
    """A public zip archive. Its folders and extra files vary, so only what is read from it is checked."""

    filename: str
    url: str
    sha256: str

    @abstractmethod
    def read(self, path: Path) -> object:
        """What is wanted from the archive at `path`, verified."""

    @contextmanager
    def opened(self, path: Path) -> Iterator[ZipFile]:
        if not path.is_file():
            raise InputError(f"{path}: no such file. {self.advice(path)}")
        try:
            with ZipFile(path) as archive:
                yield archive
        except (OSError, BadZipFile, zlib.error) as error:
            raise InputError(f"{path}: cannot be read as a zip archive: {error}") from error

    def verify(self, path: Path, digest: str) -> None:
        if digest != self.sha256:
            raise InputError(
                f"{path}: its files differ from those at {self.url}: "
                f"got SHA-256 {digest}, expected {self.sha256}"
            )

    def advice(self, path: Path) -> str:
        return f"Get {self.url} and save it as {path}"


@dataclass(frozen=True)
class Archive(Download):
    """A labelled corpus, whose files are named after its dialogues."""

    splits: Splits
    # Matches the whole name of a wanted file, without folders; its group is the dialogue's id.
    pattern: str
    files_per_dialogue: int

    def read(self, path: Path) -> dict[str, Files]:
        """Each dialogue's files by name, verified."""
        dialogues: dict[str, Files] = {id: {} for ids in self.splits.values() for id in ids}
        with self.opened(path) as archive:
            for member in archive.namelist():
                match = re.fullmatch(self.pattern, member.rpartition("/")[2])
                if match and match[1] in dialogues:
                    dialogues[match[1]][match[0]] = archive.read(member)
        incomplete = [id for id, group in dialogues.items() if len(group) != self.files_per_dialogue]
        if incomplete:
            raise InputError(
                f"{path}: lacks files for {len(incomplete)} of {len(dialogues)} dialogues, "
                f"first {incomplete[0]}; expected the archive from {self.url}"
            )
        self.verify(path, content_digest(dialogues))
        return dialogues
