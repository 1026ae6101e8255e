"""A corpus folder: its Docs, its gold labels, and a digest that tells it from another."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import spacy
from spacy.tokens import Doc

from spacy_posdar.doc.gold import dialogue_of
from spacy_posdar.errors import InputError
from spacy_posdar.reports.comparison import Labels
from spacy_posdar.training.readers import read_docs


class Corpus(NamedTuple):
    paths: dict[str, Path]
    docs: dict[str, list[Doc]]
    gold: dict[str, Labels]
    digest: str

    @property
    def training_paths(self) -> dict[str, str]:
        """As overrides for a config."""
        return {f"paths.{split}": str(self.paths[split].resolve()) for split in ("train", "dev")}


def digest_of(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:12]


def read_corpus(folder: Path, splits: Iterable[str] = ("train", "dev", "test")) -> Corpus:
    paths = {split: folder / f"{split}.spacy" for split in splits}
    for path in paths.values():
        if not path.is_file():
            raise InputError(f"{path}: no such file; the corpus folder needs {', '.join(paths)} as .spacy")
    nlp = spacy.blank("xx")
    docs, said = {}, {}
    for split, path in paths.items():
        try:
            docs[split] = [doc for doc in read_docs(nlp, path) if len(doc)]
        except ValueError as error:
            raise InputError(f"{path}: cannot be read as a .spacy file") from error
        said[split] = [
            [(act.speaker, act.text, act.label) for act in dialogue_of(doc).utterances] for doc in docs[split]
        ]
        if not any(label for dialogue in said[split] for *_, label in dialogue):
            raise InputError(f"{path}: no utterance has a label")
    gold: dict[str, Labels] = {
        split: [[label for *_, label in dialogue] for dialogue in said[split]] for split in paths
    }
    return Corpus(paths, docs, gold, digest_of(said))
