"""Tag one file or many into a single stream of results, in their order."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path

from spacy_posdar.tagging.outcome import Outcome, describe
from spacy_posdar.tagging.transcripts import (
    FileTagger,
    Result,
    Warn,
    dialogue_batches,
    file_batches,
    file_size,
)
from spacy_posdar.tagging.workers import in_order, settle_workers


def tag_one(tagger: FileTagger, path: Path, workers: int | None, warn: Warn) -> Iterator[Result]:
    """The file is read here and lazily, so it can be of any length. Its dialogues are shared out."""
    batches = dialogue_batches(tagger.read(path, warn))
    # A bad file is refused before the model is loaded.
    first = list(islice(batches, 2))
    workers = _workers(tagger, workers if len(first) > 1 else 1, [path])
    for results in in_order(tagger.tag, chain(first, batches), workers):
        yield from results


def tag_several(
    tagger: FileTagger, sources: dict[Path, str], workers: int | None, report: Callable[[Outcome], None]
) -> Iterator[Result]:
    """The dialogues of every file that can be read to its end."""
    tasks = ({path: sources[path] for path in batch} for batch in file_batches(sources))
    for outcome, results in in_order(
        partial(_tag_whole, tagger), tasks, _workers(tagger, workers, [*sources])
    ):
        report(outcome)
        yield from results


def _workers(tagger: FileTagger, asked: int | None, paths: list[Path]) -> int:
    # A Doc would take its whole vocabulary along from process to process.
    return settle_workers(tagger, 1 if tagger.makes_docs else asked, sum(map(file_size, paths)))


def _tag_whole(tagger: FileTagger, names: dict[Path, str]) -> tuple[Outcome, list[Result]]:
    outcome, results = Outcome(), list[Result]()
    for path, tagged in zip(names, tagger.tag_files(names, outcome.warnings.append)):
        try:
            results += list(tagged)
            outcome.tagged += 1
        except Exception as error:
            outcome.failures.append(describe(error, path))
    return outcome, results
