"""Saving a corpus as the `.spacy` files that `spacy train` reads."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import spacy
from spacy.tokens import DocBin

from spacy_posdar.doc.gold import make_gold_doc
from spacy_posdar.files import staged
from spacy_posdar.records import Dialogue


def save_splits(splits: dict[str, list[Dialogue]], folder: Path) -> None:
    """Write `folder/SPLIT.spacy`, one Doc a dialogue. No file is replaced until all are ready."""
    nlp = spacy.blank("en")
    with ExitStack() as drafts:
        for split, dialogues in splits.items():
            docs = (make_gold_doc(nlp, each.utterances, id=each.id, linked=each.linked) for each in dialogues)
            draft = drafts.enter_context(staged(folder / f"{split}.spacy"))
            DocBin(attrs=["ORTH", "SENT_START"], docs=docs).to_disk(draft)


def describe_splits(splits: dict[str, list[Dialogue]], folder: Path) -> Iterator[str]:
    for split, dialogues in splits.items():
        utterances = sum(len(dialogue.utterances) for dialogue in dialogues)
        yield f"{folder / split}.spacy: {len(dialogues):,} dialogues, {utterances:,} utterances"
