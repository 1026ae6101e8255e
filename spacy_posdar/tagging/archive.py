"""Tag many files into a folder, one output an input, so that a second run does only what is left.

Workers write drafts. The command alone records them and puts them in place.
"""

import hashlib
import os
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

from spacy_posdar import __version__
from spacy_posdar.errors import InputError
from spacy_posdar.files import draft_of, put_in_place, remove_partial_files
from spacy_posdar.reports.output import OUTPUT_FORMATS, FormatName
from spacy_posdar.tagging.journal import Entry, Journal
from spacy_posdar.tagging.outcome import Outcome, describe
from spacy_posdar.tagging.transcripts import FileTagger, file_batches, file_size
from spacy_posdar.tagging.workers import as_finished, settle_workers


class _Job(NamedTuple):
    source: Path
    output: str
    earlier: list[Entry]


def tag_archive(
    tagger: FileTagger,
    sources: dict[Path, str],
    folder: Path,
    format: FormatName,
    *,
    workers: int | None,
    scheduler: str | None,
    report: Callable[[Outcome], None],
) -> None:
    """Tag each of `sources`, which maps a file to its relative name, into that name under `folder`."""
    folder = folder.resolve()
    outputs = {source.absolute(): name + OUTPUT_FORMATS[format].suffix for source, name in sources.items()}
    _refuse_overlap(folder, outputs)
    workers = settle_workers(tagger, workers, sum(map(file_size, outputs)))
    journal = Journal(folder)
    journal.tidy()
    remove_partial_files(folder)
    tasks = [
        [_Job(source, outputs[source], journal.entries.get(outputs[source], [])) for source in batch]
        for batch in file_batches(outputs)
    ]
    work = partial(_draft_outputs, tagger, _recipe(tagger, format), folder, format)
    finished = as_finished(
        work, tasks, min(workers, len(tasks)), scheduler, lambda line: report(Outcome(warnings=[line]))
    )
    with closing(finished):
        for outcome, drafts in finished:
            journal.announce([entry for entry, draft in drafts.items() if draft])
            for entry, draft in drafts.items():
                try:
                    if draft:
                        _replace_own(folder / entry.output, draft, entry, journal)
                        outcome.tagged += 1
                    journal.confirm(entry)
                except (InputError, OSError) as error:
                    outcome.failures.append(describe(error))
            report(outcome)
    journal.tidy()
    remove_partial_files(folder)


def _refuse_overlap(folder: Path, outputs: dict[Path, str]) -> None:
    inputs = set(map(os.path.realpath, outputs))
    for output in outputs.values():
        if os.path.realpath(folder / output) in inputs:
            raise InputError(
                f"{folder / output}: this is an input, so it is not written over; choose another output"
            )


def _recipe(tagger: FileTagger, format: FormatName) -> str:
    """Everything but the input that decides what an output holds."""
    # A trained pipeline is more than its tagger's weights: it has a tokenizer, and may have a transformer.
    saved = tagger.component.nlp.path
    files = sorted(filter(Path.is_file, saved.rglob("*"))) if saved else []
    return repr((__version__, tagger.component.fingerprint(), [*map(_digest, files)], tagger, format))


def _draft_outputs(
    tagger: FileTagger, recipe: str, folder: Path, format: FormatName, jobs: list[_Job]
) -> tuple[Outcome, dict[Entry, Path | None]]:
    """The entries of these jobs' outputs, each with its draft unless the output is finished already."""
    outcome, drafts, unfinished = Outcome(), dict[Entry, Path | None](), {}
    for job in jobs:
        target = folder / job.output
        try:
            made_from = hashlib.sha256(f"{recipe} {_digest(job.source)}".encode()).hexdigest()[:32]
            present = _present_digest(target)
            ours = [entry for entry in job.earlier if entry.digest == present]
            known = (ours or job.earlier) if present else []
            current = [entry for entry in known if entry.made_from == made_from]
            if known and not current:
                _refuse_other_source(job.source, known[-1].source, target)
            if known and not ours:
                stale = "" if current else ", though its input, model or options have changed"
                outcome.warnings.append(f"{target}: edited, so it is kept{stale}; delete it to tag again")
            elif current:
                drafts[current[-1]._replace(source=str(job.source))] = None
            else:
                unfinished[job.source] = job.output, made_from
                continue
            outcome.already_finished += 1
        except (InputError, OSError) as error:
            outcome.failures.append(describe(error, job.source))
    tagged = tagger.tag_files(dict.fromkeys(unfinished), outcome.warnings.append)
    for (source, (output, made_from)), results in zip(unfinished.items(), tagged):
        try:
            with draft_of(folder / output) as stream:
                OUTPUT_FORMATS[format].save(results, stream)
            drafts[Entry(output, str(source), made_from, _digest(Path(stream.name)))] = Path(stream.name)
        except Exception as error:
            outcome.failures.append(describe(error, source))
    return outcome, drafts


def _refuse_other_source(source: Path, earlier: str, target: Path) -> None:
    if os.path.exists(earlier) and not source.samefile(earlier):
        raise InputError(f"{source}: {target} holds the results of {earlier}; choose another output folder")


def _replace_own(target: Path, draft: Path, entry: Entry, journal: Journal) -> None:
    """A file that has no line, yet is just what we would write, is taken for ours."""
    known = [entry, *journal.entries.get(entry.output, [])]
    if _present_digest(target) not in (None, *(own.digest for own in known)):
        raise InputError(
            f"{target}: not as posdar wrote it, so it is kept; move or delete it to tag {entry.source}"
        )
    put_in_place(draft, target)


def _present_digest(target: Path) -> str | None:
    """An empty file, as a power cut can leave, holds nothing to keep."""
    return _digest(target) if target.exists() and target.stat().st_size else None


def _digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()[:32]
