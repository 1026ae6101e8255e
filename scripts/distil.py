"""Let a teacher label talk for a student: a corpus's own utterances, or raw turns."""

import json
import random
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import spacy
import typer
from spacy.tokens import DocBin
from spacy.util import minibatch
from tqdm import tqdm

from spacy_posdar import catalogue
from spacy_posdar.doc.gold import make_gold_doc
from spacy_posdar.files import atomic_write
from spacy_posdar.pipeline.tagger import DialogueActTagger, tagger_of
from spacy_posdar.records import Dialogue, Utterance
from spacy_posdar.training.readers import read_dialogues

from .cues import add_cues

_PASSAGE_WORDS, _PASSAGES_A_FILE = 400, 200
app = typer.Typer(add_completion=False)


def _teacher(name: str, gpu_id: int) -> DialogueActTagger:
    if gpu_id >= 0:
        spacy.require_gpu(gpu_id)
    return tagger_of(catalogue.load(name))


def _taught(
    teacher: DialogueActTagger, dialogues: list[Dialogue], segment: str
) -> Iterator[tuple[list[Utterance], np.ndarray]]:
    """Each dialogue's acts, and their probabilities."""
    for batch in minibatch(dialogues, 16):
        excerpts = teacher.excerpts([dialogue.utterances for dialogue in batch], segment)
        for dialogue, excerpt, found in zip(batch, excerpts, teacher.model.predict(excerpts)):
            yield teacher.acts(dialogue.utterances, excerpt, found), found.scores


def _save(
    teacher: DialogueActTagger, taught: Iterable[tuple[list[Utterance], np.ndarray]], path: Path
) -> None:
    docs, labels = DocBin(["ORTH", "SENT_START"]), list(teacher.labels)
    for acts, targets in taught:
        linked = teacher.network.settings.links
        docs.add(
            make_gold_doc(
                teacher.nlp, acts, linked=linked, targets=targets.astype(np.float16), target_labels=labels
            )
        )
    with atomic_write(path) as file:
        file.write(docs.to_bytes())


@app.command()
def corpus(
    teacher: str,
    corpus: Path,
    output: Path,
    gold_weight: float = typer.Option(0.0, help="The share of each target that the corpus's own label gets."),
    temperature: float = typer.Option(1.0, help="Above 1, the teacher's second choices count for more."),
    first: int = typer.Option(0, help="Use only this many utterances of each dialogue."),
    gpu_id: int = -1,
) -> None:
    """Write a corpus again with the teacher's probabilities as its targets."""
    tagger, dialogues = _teacher(teacher, gpu_id), read_dialogues(corpus)
    for dialogue in dialogues:
        del dialogue.utterances[first or len(dialogue.utterances) :]

    def mixed() -> Iterator[tuple[list[Utterance], np.ndarray]]:
        for dialogue, (acts, scores) in zip(
            tqdm(dialogues, mininterval=10), _taught(tagger, dialogues, "lines")
        ):
            gold = np.array([act.label for act in dialogue.utterances])[:, None] == np.array(tagger.labels)
            softened = scores ** (1 / temperature)
            yield acts, (1 - gold_weight) * softened / softened.sum(1, keepdims=True) + gold_weight * gold

    _save(tagger, mixed(), output)


@app.command()
def turns(
    teacher: str,
    turns: Path,
    output: Path,
    words: int = typer.Option(2_000_000, help="About this many words are labelled."),
    gpu_id: int = -1,
) -> None:
    """Find, label and link the utterances of raw turns, into a folder. It resumes."""
    tagger = _teacher(teacher, gpu_id)
    files = list(minibatch(choose_passages(turns, words), _PASSAGES_A_FILE))
    for number, passages in enumerate(tqdm(files, unit="file")):
        if not (path := output / f"{number:03}.spacy").exists():
            _save(
                tagger, ((add_cues(acts), scores) for acts, scores in _taught(tagger, passages, "auto")), path
            )


def choose_passages(path: Path, words: int) -> Iterator[Dialogue]:
    """The teacher's time goes first to passages with many turns, and to the sources that have had least of it."""
    rng, sources = random.Random(0), {}  # type: ignore[var-annotated]
    for line in path.read_bytes().splitlines():
        dialogue = json.loads(line)
        for passage, size in _passages([Utterance(*turn) for turn in dialogue["turns"]]):
            worth = min(len(passage) / size, 0.08) * rng.uniform(0.4, 1)
            sources.setdefault(dialogue["id"].partition("/")[0], []).append(
                (worth, size, Dialogue(dialogue["id"], passage))
            )
    shares = {source: sum(size for _, size, _ in own) ** 0.5 for source, own in sources.items()}
    for own in sources.values():
        own.sort(key=lambda passage: passage[0])
    spent: Counter[str] = Counter()
    while spent.total() < words and (left := [source for source, own in sources.items() if own]):
        source = min(left, key=lambda source: spent[source] / shares[source])
        _, size, passage = sources[source].pop()
        spent[source] += size
        yield passage


def _passages(turns: list[Utterance]) -> Iterator[tuple[list[Utterance], int]]:
    passage, size = [], 0
    for number, turn in enumerate(turns, 1):
        passage.append(turn)
        size += turn.text.count(" ") + 1
        if size >= _PASSAGE_WORDS or number == len(turns):
            yield passage, size
            passage, size = [], 0


if __name__ == "__main__":
    app()
