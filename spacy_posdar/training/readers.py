"""Read a corpus as short windows, so that a batch mixes many dialogues and its memory is bounded."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.training import Example
from spacy.training.corpus import walk_corpus
from spacy.util import registry

from ..corpora.excerpts import read_excerpts
from ..doc.acts import has_links
from ..doc.gold import attrs_of, dialogue_of, labelled_utterances, make_gold_doc
from ..doc.turns import text_of, tokenize
from ..models.excerpt import Excerpt
from ..records import Dialogue


def read_docs(nlp: Language, paths: str | Path) -> Iterator[Doc]:
    """The Docs of a `.spacy` file or a folder of them, or of several such paths joined by `+`."""
    for path in [paths] if Path(paths).exists() else str(paths).split("+"):
        files = walk_corpus(path, ".spacy") if Path(path).exists() else []
        if not files:
            raise ValueError(f"{path}: expected a .spacy file, or a folder of them")
        for file in files:
            yield from DocBin().from_disk(file).get_docs(nlp.vocab)


def read_dialogues(paths: str | Path) -> list[Dialogue]:
    """The same as records, or the excerpts of a JSONL file."""
    if Path(paths).suffix == ".jsonl":
        return read_excerpts(paths)
    return [dialogue_of(doc) for doc in read_docs(Language(), paths)]


@registry.readers("spacy_posdar.Windows.v1")
def build_windows_v1(
    *, path: Path | None, tokens: int = 0, whole_turns: bool = False, limit: int = 0
) -> Callable[[Language], Iterator[Example]]:
    """Windows of at most `tokens` tokens (0 for whole dialogues), which keep their place in the dialogue."""
    references: list[Doc] = []

    def read(nlp: Language) -> Iterator[Example]:
        if path is None:
            raise ValueError("A corpus has no path. Give it with --paths.train and --paths.dev.")
        if not references:
            for _, doc in zip(range(limit or 2**63 - 1), read_docs(nlp, path)):
                references.extend(_windows(nlp, doc, tokens, whole_turns))
        for reference in references:
            yield Example(tokenize(nlp, text_of(reference)), reference)

    return read


def _windows(nlp: Language, doc: Doc, tokens: int, whole_turns: bool) -> Iterator[Doc]:
    attrs = attrs_of(doc)
    if not whole_turns and len(doc) <= (tokens or len(doc)):
        yield doc
        return
    located = labelled_utterances(doc)
    whole = Excerpt(located.utterances, targets=attrs.get("targets"))
    before, total = attrs.get("window", (0, len(whole.utterances)))
    edges, size = [0], 0
    # An utterance costs its tokens and one mark.
    for number, cost in enumerate((located.tokens[1] - located.tokens[0] + 1).tolist()):
        if size and 0 < tokens < size + cost:
            edges.append(number)
            size = 0
        size += cost
    for start, end in pairwise([*edges, len(whole.utterances)] if whole.utterances else []):
        part = whole.part(start, end)
        taught = (
            {"targets": part.targets, "target_labels": attrs["target_labels"]} if "targets" in attrs else {}
        )
        options: dict[str, Any] = {
            "id": attrs.get("id"),
            "whole_turns": whole_turns,
            "linked": has_links(doc),
        }
        yield make_gold_doc(nlp, part.utterances, window=(before + start, total), **options, **taught)
