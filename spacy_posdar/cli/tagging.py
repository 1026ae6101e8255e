"""From transcript files to tagged rows, in batches that keep the model busy and memory flat."""

import sys
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from importlib.metadata import distributions
from itertools import accumulate, chain, groupby, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spacy_posdar.batches import bounded_batches
from spacy_posdar.cli.options import BUNDLED
from spacy_posdar.errors import InputError
from spacy_posdar.formats import Columns, stream
from spacy_posdar.records import Dialogue

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

    from spacy_posdar.pipeline.tagger import DialogueActTagger

_FACTORY = "dialogue_act_tagger"
_MULTILINGUAL = "xx"
# Sizes are characters, or bytes of files.
in_batches = partial(bounded_batches, most_size=250_000, most_items=200)


@dataclass(frozen=True)
class Settings:
    """Every option that changes what a file's rows are."""

    model: str
    segment: str | None
    input_format: str | None
    encoding: str | None
    columns: Columns
    docs: bool = False


def check_model(model: str) -> None:
    """Refuse a mistyped name without the seconds that importing spaCy takes."""
    if not (model in BUNDLED or Path(model, "config.cfg").is_file() or any(distributions(name=model))):
        raise InputError(f"{model}: not {', '.join(BUNDLED)}, a pipeline's folder or an installed package")


def load_pipeline(model: str) -> "Language":
    """A bundled model by its name, or a trained pipeline by its folder or package."""
    check_model(model)
    import spacy

    if model in BUNDLED:
        nlp = spacy.blank("en")
        nlp.add_pipe(_FACTORY, config={"pretrained": model})
        return nlp
    try:
        nlp = spacy.load(model)
    except Exception as error:
        raise InputError(f"{model}: cannot load this pipeline: {' '.join(str(error).split())}") from error
    if _FACTORY not in nlp.pipe_factories.values():
        raise InputError(f"{model}: this pipeline has no {_FACTORY}")
    return nlp


def file_size(path: Path) -> int:
    return path.stat().st_size if path.is_file() else 0


class FileTagger:
    """Tags files with one model, which is loaded when first needed."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    @cached_property
    def nlp(self) -> "Language":
        nlp = load_pipeline(self.settings.model)
        nlp.max_length = sys.maxsize  # spaCy's limit is for parsers; the readers set ours.
        return nlp

    @cached_property
    def component(self) -> "DialogueActTagger":
        from spacy_posdar.pipeline.tagger import tagger_of

        return tagger_of(self.nlp)

    def tag_file(self, path: Path, warn: Callable[[str], None]) -> Iterator[Any]:
        """Read and tag lazily, so that the file can be of any length."""
        return self.tag_dialogues(self._read(path, warn))

    def tag_files(self, paths: list[Path], warn: Callable[[str], None]) -> list[Iterator[Any]]:
        """Tag one batch of files together. A bad file's error comes out of that file's own iterator."""
        if len(paths) == 1:
            return [self.tag_file(paths[0], warn)]
        files: dict[Path, list[Dialogue]] = {}
        results: dict[Path, Iterator[Any]] = {}
        for path in paths:
            try:
                files[path] = list(self._read(path, warn))
            except Exception as error:
                results[path] = _raising(error)
        try:
            tagged = self.tag_dialogues(chain.from_iterable(files.values()))
            results |= {path: iter(list(islice(tagged, len(found)))) for path, found in files.items()}
        except Exception:
            # Tagging each alone tells whose error it was.
            results |= {path: self.tag_dialogues(found) for path, found in files.items()}
        return [results[path] for path in paths]

    def _read(self, path: Path, warn: Callable[[str], None]) -> Iterator[Dialogue]:
        settings, languages = self.settings, set()
        for dialogue in stream(
            path,
            format=settings.input_format,
            columns=settings.columns,
            encoding=settings.encoding,
            warn=lambda message: warn(f"warning: {message}"),
        ):
            if dialogue.language and dialogue.language not in languages:
                languages.add(dialogue.language)
                if self.nlp.lang not in (dialogue.language, _MULTILINGUAL):
                    warn(
                        f"warning: {path}: the file gives its language as {dialogue.language!r} but "
                        f"the model's is {self.nlp.lang!r}, so the labels are unreliable"
                    )
            yield dialogue

    def tag_dialogues(self, dialogues: Iterable[Dialogue]) -> Iterator[Any]:
        for batch in in_batches(dialogues, lambda dialogue: sum(len(turn.text) for turn in dialogue.turns)):
            for segment, run in groupby(batch, self._segment):
                tag = self._docs if self.settings.docs else self.component.tag
                yield from tag(list(run), segment)

    def _docs(self, dialogues: list[Dialogue], segment: str) -> Iterator["Doc"]:
        """Tagged Docs, with what only the dialogues know in `user_data`."""
        from spacy_posdar.doc.acts import act_records
        from spacy_posdar.doc.turns import make_dialogue

        self.component.segment = segment
        docs = self.nlp.pipe(make_dialogue(self.nlp, dialogue) for dialogue in dialogues)
        for dialogue, doc in zip(dialogues, docs):
            starts = list(accumulate((len(turn.text) + 1 for turn in dialogue.turns), initial=0))
            acts = []
            for start, end, *_ in act_records(doc, self.component.spans_key):
                number = bisect_right(starts, start) - 1
                acts.append(
                    dialogue.turns[number].piece(start - starts[number], end - starts[number], number)
                )
            doc.user_data.update(
                dialogue=dialogue.id,
                fields=dialogue.fields,
                times=[(act.start, act.end) for act in acts],
                act_fields=[act.fields for act in acts],
            )
            yield doc

    def _segment(self, dialogue: Dialogue) -> str:
        return self.settings.segment or ("auto" if dialogue.table is None else "lines")


def _raising(error: Exception) -> Iterator[Any]:
    yield from ()
    raise error
