"""The public corpora that the models are trained on: SwDA, MRDA and AMI."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from spacy_posdar.corpora import ami, mrda, swda, swda_spoken
from spacy_posdar.corpora.archive import Archive, Files
from spacy_posdar.records import Dialogue, Utterance


@dataclass(frozen=True)
class Corpus:
    archive: Archive
    parse: Callable[[Files], list[Utterance]]
    linked: bool = False

    def read(self, path: Path) -> dict[str, list[Dialogue]]:
        """The dialogues of each split, from the corpus's archive at `path`."""
        files = self.archive.read(path)
        return {
            split: [Dialogue(id, self.parse(files[id]), linked=self.linked) for id in ids]
            for split, ids in self.archive.splits.items()
        }


CORPORA = {
    "swda": Corpus(swda.ARCHIVE, swda.parse),
    "swda-spoken": Corpus(swda_spoken.ARCHIVE, swda_spoken.parse),
    "ami": Corpus(ami.ARCHIVE, ami.parse, linked=True),
    **{f"mrda-{name}": Corpus(mrda.ARCHIVE, partial(mrda.parse, label_set=name)) for name in mrda.LABEL_SETS},
}
