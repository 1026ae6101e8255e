"""The acts in any files: read back from our own output, and tagged where there are none yet."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import cast

from spacy_posdar.analysis.saved import read_docbin, saved_acts, with_links_settled
from spacy_posdar.errors import InputError
from spacy_posdar.formats import find_transcripts
from spacy_posdar.records import Dialogue
from spacy_posdar.tagging.outcome import Outcome, describe
from spacy_posdar.tagging.sources import find_sources
from spacy_posdar.tagging.transcripts import FileTagger, Warn, dialogue_batches, file_size
from spacy_posdar.tagging.workers import in_order, settle_workers

_DOCBIN = ".spacy"


def find_results(tagger: FileTagger, inputs: list[Path], warn: Warn) -> dict[Path, str]:
    """As `find_sources`, with all of a folder of results. Results among transcripts would count twice."""
    named = []
    for path in inputs:
        found = find_transcripts(path, warn=warn) if path.is_dir() else []
        docbins = sorted(path.rglob(f"*{_DOCBIN}"))
        if docbins and not found:
            named += docbins
            continue
        named.append(path)
        others = find_sources([path], None, _ignore)
        results = [file for file in found + docbins if file not in others]
        if results and all(_is_saved(tagger, file) for file in others):
            named += results
        elif results:
            warn(f"{path}: results such as {results[0]} lie among transcripts, so they are not read")
    return dict(sorted(find_sources(named, None, _ignore).items()))


def acts_in(
    tagger: FileTagger,
    sources: dict[Path, str],
    workers: int | None,
    report: Callable[[Outcome], None],
    *,
    several: bool,
) -> Iterator[Dialogue]:
    """Each dialogue has its `file` among its fields. One of several files that fails adds nothing."""

    def read() -> Iterator[tuple[str, Dialogue]]:
        for path, name in sources.items():
            outcome = Outcome()
            dialogues = _read(tagger, path, name, outcome.warnings.append, several=several)
            try:
                yield from list(dialogues) if several else dialogues
                outcome.tagged += 1
            except (InputError, OSError) as error:
                if not several:
                    raise
                outcome.failures.append(describe(error, path))
            report(outcome)

    for kind, pairs in groupby(read(), itemgetter(0)):
        dialogues = map(itemgetter(1), pairs)
        if kind == "untagged":
            count = settle_workers(tagger, workers, sum(map(file_size, sources)))
            for batch in in_order(tagger.tag, dialogue_batches(dialogues), count):
                yield from cast("list[Dialogue]", batch)
        else:
            yield from with_links_settled(dialogues) if kind == "rows" else dialogues


def _read(
    tagger: FileTagger, path: Path, name: str, warn: Warn, *, several: bool
) -> Iterator[tuple[str, Dialogue]]:
    """Each dialogue, after what it was read from: a "docbin", our "rows", or an "untagged" transcript."""
    is_docbin = path.suffix.lower() == _DOCBIN
    for dialogue in read_docbin(path) if is_docbin else tagger.read(path, warn):
        saved = dialogue if is_docbin else saved_acts(dialogue, str(path))
        dialogue, file = saved or dialogue, name
        if saved and several and Path(path.stem).suffix[1:2].isalpha():
            file = name.removesuffix(path.suffix)  # An archive's a.vtt.jsonl stands for a.vtt.
        if several:
            dialogue.id = file if dialogue.id in (path.stem, Path(file).stem) else f"{file}#{dialogue.id}"
        dialogue.fields = {"file": file, **dialogue.fields}
        yield "docbin" if is_docbin else "rows" if saved else "untagged", dialogue


def _is_saved(tagger: FileTagger, path: Path) -> bool:
    with suppress(InputError, OSError):  # Reading it again will report the error.
        return all(saved_acts(dialogue, "") for dialogue in tagger.read(path, _ignore))
    return True


def _ignore(message: str) -> None:
    pass
