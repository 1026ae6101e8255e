"""Read transcripts and tag them, in batches that keep the model busy and memory flat."""

import os
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import accumulate, chain, groupby, islice
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from spacy_posdar import catalogue
from spacy_posdar.batches import bounded_batches
from spacy_posdar.formats import Columns, stream
from spacy_posdar.records import Dialogue
from spacy_posdar.tagging.loading import load_tagger

if TYPE_CHECKING:
    from spacy.tokens import Doc

    from spacy_posdar.pipeline.tagger import DialogueActTagger

Result: TypeAlias = "Dialogue | Doc"
Warn = Callable[[str], None]
# In characters, or bytes of files. Batches never depend on the workers, so every run does the same arithmetic.
BATCH_SIZE, _BATCH_ITEMS = 250_000, 200


def file_size(path: Path) -> int:
    return path.stat().st_size if path.is_file() else 0


def file_batches(paths: Iterable[Path]) -> Iterator[list[Path]]:
    return bounded_batches(paths, file_size, BATCH_SIZE, _BATCH_ITEMS)


def dialogue_batches(dialogues: Iterable[Dialogue]) -> Iterator[list[Dialogue]]:
    return bounded_batches(
        dialogues, lambda dialogue: sum(len(turn.text) for turn in dialogue.turns), BATCH_SIZE, _BATCH_ITEMS
    )


@dataclass(frozen=True)
class FileTagger:
    """A model's name and the options that decide a file's results, which its `repr` shows. It can be pickled."""

    model: str = field(repr=False)
    segment: str | None = None  # None cuts turns, but not a table's rows
    input_format: str | None = None
    encoding: str | None = None
    columns: Columns = field(default_factory=Columns)
    speakers: list[str] | None = None
    makes_docs: bool = False
    run: bytes = field(default_factory=lambda: os.urandom(8), repr=False)

    @property
    def component(self) -> "DialogueActTagger":
        return load_tagger(self.model, self.run)

    def read(self, path: Path, warn: Warn, name: str | None = None) -> Iterator[Dialogue]:
        """With a `name`, the file shares an output: ids say which it is, and a table's columns go as fields."""
        if _spelled(name or path.name) != (name or path.name):
            warn(f"{path}: the name is not UTF-8, so ids spell out its bytes")
        languages = set()
        for dialogue in stream(
            path,
            format=self.input_format,
            columns=self.columns,
            encoding=self.encoding,
            speakers=self.speakers,
            warn=warn,
        ):
            if dialogue.language and dialogue.language not in languages:
                languages.add(dialogue.language)
                if doubt := self._language_doubt(dialogue.language):
                    warn(f"{path}: {doubt}")
            if name:
                dialogue.id = name if dialogue.id == path.stem else f"{name}#{dialogue.id}"
                dialogue.table = None
            dialogue.id = _spelled(dialogue.id)
            yield dialogue

    def _language_doubt(self, language: str) -> str | None:
        models = catalogue.models()
        known = models[self.model].languages if self.model in models else [str(self.component.nlp.lang)]
        if language in known or "xx" in known:
            return None
        doubt = (
            f"the file gives its language as {language!r} but the model knows "
            f"{', '.join(map(repr, known))}, so the labels are unreliable"
        )
        better = next((info.name for info in models.values() if language in info.languages), None)
        return f"{doubt}; use --model {better}" if better else doubt

    def tag_files(self, names: Mapping[Path, str | None], warn: Warn) -> list[Iterator[Result]]:
        """Tag one batch of files together. A bad file's error comes out of that file's own iterator."""
        lazy = {path: self.read(path, warn, name) for path, name in names.items()}
        if len(names) == 1:  # It may be of any length.
            return list(map(self.tag_lazily, lazy.values()))
        files: dict[Path, list[Dialogue]] = {}
        results: dict[Path, Iterator[Result]] = {}
        for path, dialogues in lazy.items():
            try:
                files[path] = list(dialogues)
            except Exception as error:
                results[path] = _raising(error)
        try:
            tagged = self.tag_lazily(chain.from_iterable(files.values()))
            results |= {path: iter(list(islice(tagged, len(found)))) for path, found in files.items()}
        except Exception:
            # Tagging each alone tells whose error it was.
            results |= {path: self.tag_lazily(found) for path, found in files.items()}
        return [results[path] for path in names]

    def tag_lazily(self, dialogues: Iterable[Dialogue]) -> Iterator[Result]:
        return chain.from_iterable(map(self.tag, dialogue_batches(dialogues)))

    def tag(self, batch: list[Dialogue]) -> list[Result]:
        tag = self._tag_as_docs if self.makes_docs else self.component.tag
        return [result for segment, own in groupby(batch, self._segment) for result in tag([*own], segment)]

    def _segment(self, dialogue: Dialogue) -> str:
        return self.segment or ("auto" if dialogue.turns[0].row is None else "lines")

    def _tag_as_docs(self, dialogues: list[Dialogue], segment: str) -> Iterator["Doc"]:
        """The whole pipeline's Docs, with what only the dialogues know in `user_data`."""
        from spacy_posdar.doc.acts import act_records
        from spacy_posdar.doc.turns import make_dialogue

        nlp, self.component.segment = self.component.nlp, segment
        for dialogue, doc in zip(dialogues, nlp.pipe(make_dialogue(nlp, turns) for turns in dialogues)):
            starts = list(accumulate((len(turn.text) + 1 for turn in dialogue.turns), initial=0))
            acts = []
            for start, end, *_ in act_records(doc, self.component.spans_key):
                turn = bisect_right(starts, start) - 1
                acts.append(dialogue.turns[turn].piece(start - starts[turn], end - starts[turn], turn))
            doc.user_data.update(
                dialogue=dialogue.id,
                fields=dialogue.fields,
                times=[(act.start, act.end) for act in acts],
                act_fields=[act.fields for act in acts],
            )
            yield doc


def _spelled(name: str) -> str:
    return name.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")


def _raising(error: Exception) -> Iterator[Result]:
    yield from ()
    raise error
