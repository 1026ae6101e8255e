"""Find the files to tag."""

import os
import re
from contextlib import suppress
from pathlib import Path

from spacy_posdar.errors import InputError
from spacy_posdar.formats import find_transcripts
from spacy_posdar.tagging.journal import Journal
from spacy_posdar.tagging.transcripts import Warn

# How our JSONL, CSV and TSV open.
_RESULTS = re.compile(
    rb'\{"dialogue": ".*?", "index": 0, "speaker": .*?, "act": ".*?", "group": '
    rb"|(?:\xef\xbb\xbf)?dialogue([,\t])index\1speaker\1text\1act\1group\1confidence"
)


def find_sources(inputs: list[Path], output_folder: Path | None, warn: Warn) -> dict[Path, str]:
    """Each file to read, once, with its path from the folder that holds all of the inputs."""
    root = os.path.commonpath([os.path.abspath(path if path.is_dir() else path.parent) for path in inputs])
    sources: dict[str, Path] = {}
    for path in inputs:
        for source in _search(path, output_folder, warn) if path.is_dir() else [path]:
            sources.setdefault(Path(os.path.relpath(source, root)).as_posix(), source)
    return {source: name for name, source in sources.items()}


def _search(folder: Path, output_folder: Path | None, warn: Warn) -> list[Path]:
    found = find_transcripts(folder, warn=warn)
    if output_folder and output_folder.resolve().is_relative_to(folder.resolve()):
        inside = folder / output_folder.resolve().relative_to(folder.resolve())
        if inside == folder:
            raise InputError(f"{folder}: results cannot lie among their inputs; try -o {folder / 'tagged'}")
        found = [path for path in found if not path.is_relative_to(inside)]
    if not found:
        raise InputError(f"{folder}: no transcripts in this folder (hidden folders are not searched)")
    results = _earlier_results(folder, found)
    # A folder of nothing but results was named on purpose.
    if 0 < len(results) < len(found):
        others = f" and {len(results) - 1:,} more" if len(results) > 1 else ""
        warn(f"{min(results)}{others}: earlier results, so not read; name them as inputs to tag them again")
        return [path for path in found if path not in results]
    return found


def _earlier_results(folder: Path, found: list[Path]) -> set[Path]:
    parents = {parent for own in {path.parent for path in found} for parent in (own, *own.parents)}
    recorded = {
        parent / output
        for parent in parents
        if parent.is_relative_to(folder)
        for output in Journal(parent).entries
    }
    return {path for path in found if path in recorded or _opens_like_results(path)}


def _opens_like_results(path: Path) -> bool:
    if path.suffix.lower() in (".jsonl", ".csv", ".tsv") and path.is_file():
        with suppress(OSError), path.open("rb") as stream:  # Reading it will report the error.
            return _RESULTS.match(stream.readline(4096)) is not None
    return False
