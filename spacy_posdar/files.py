"""Write a file whole or not at all, and never over an input."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from spacy_posdar.errors import InputError

_PARTIAL = ".posdar-partial"


@contextmanager
def atomic_write(path: str | Path) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only if the block succeeds. Missing folders are made."""
    path = Path(path)
    if path.exists() and not path.is_file():
        # A device or a pipe must be written to, not replaced.
        with _named_in_errors(path), path.open("wb") as device:
            yield device
        return
    with draft_of(path) as stream:
        yield stream
    put_in_place(Path(stream.name), path)


@contextmanager
def draft_of(path: Path) -> Iterator[BinaryIO]:
    """Open a hidden file beside `path`, which is left for `put_in_place` only if the block succeeds."""
    path = _followed(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.urandom(8).hex()}{_PARTIAL}")
    with _named_in_errors(path, draft), draft.open("xb") as stream:
        if path.exists():
            shutil.copymode(path, draft)
        yield stream


def put_in_place(draft: Path, path: Path) -> None:
    with _named_in_errors(path, draft):
        draft.replace(_followed(path))


@contextmanager
def _named_in_errors(path: Path, draft: Path | None = None) -> Iterator[None]:
    """If the block fails, the draft goes, and an error of the system's names the file that it was for."""
    try:
        yield
    except BaseException as error:
        if draft:
            draft.unlink(missing_ok=True)
        if isinstance(error, OSError) and error.errno and error.filename in (None, str(draft)):
            error.filename = str(path)
        raise


def _followed(path: Path) -> Path:
    return path.resolve() if path.is_symlink() else path


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """A path for a file or folder that a library writes, which replaces `target` if the block succeeds."""
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=target.parent, prefix=".partial-") as folder:
        draft = Path(folder) / target.name
        yield draft
        if draft.is_dir() and target.is_dir():
            target.replace(f"{draft}.replaced")  # a rename cannot replace a folder that holds files
        draft.replace(target)


def remove_partial_files(folder: Path) -> None:
    """Remove what a killed `atomic_write` left anywhere under `folder`."""
    for path in folder.rglob(f".*{_PARTIAL}"):
        path.unlink(missing_ok=True)


def refuse_overwrite(output: Path, inputs: Iterable[Path]) -> None:
    """Raise InputError if `output` is one of `inputs`, under whatever name."""
    if output.is_file() and any(path.exists() and output.samefile(path) for path in inputs):
        raise InputError(f"{output}: this is an input, so it is not written over; choose another output")
