"""Epochs of `spacy train configs/perel.cfg` beside the same model written directly."""

import io
import random
from pathlib import Path
from time import perf_counter
from typing import Any

import torch
from spacy.language import Language
from spacy.training import Corpus
from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from spacy.util import load_config, minibatch, registry

from spacy_posdar.models.excerpt import Excerpt
from spacy_posdar.pipeline.tagger import tagger_of
from spacy_posdar.training.readers import read_dialogues

from .rivals import Dialogue, DirectPErel


def _ours(corpus: Path, epochs: int) -> tuple[Language, float, float]:
    times: list[float] = []

    def stamp(nlp: Language, info: dict[str, Any]) -> None:
        times.append(perf_counter())

    registry.callbacks.register("benchmark.stamp", func=lambda: stamp)
    paths = {f"paths.{split}": str(corpus / f"{split}.spacy") for split in ("train", "dev")}
    config = load_config("configs/perel.cfg", overrides=paths | {"training.max_epochs": epochs})
    config["training"]["before_update"] = {"@callbacks": "benchmark.stamp"}
    # This is all that `spacy train` does. The clock starts at the first step and includes scoring dev.
    nlp, _ = train(init_nlp(config), stdout=io.StringIO())
    seconds = perf_counter() - times[0]
    return nlp, seconds / epochs, nlp.evaluate(Corpus(corpus / "dev.spacy")(nlp))["dialogue_act_acc"]


def _direct(nlp: Language, corpus: Path, epochs: int) -> tuple[float, float]:
    """Its words and features are ours, and are ready before the clock starts."""
    tagger = tagger_of(nlp)
    lexicon, labels = tagger.model.attrs["encoder"], tagger.labels

    def read(split: str) -> list[Dialogue]:
        dialogues = []
        for gold in read_dialogues(corpus / f"{split}.spacy"):
            words = lexicon.encode([Excerpt(gold.utterances)], torch.device("cpu"))
            rows = words.table[words.rows_of(words.texts)].split(words.lengths[words.texts].tolist())
            dialogues.append(
                (list(rows), torch.tensor([labels.index(act.label or "") for act in gold.utterances]))
            )
        return dialogues

    dialogues, dev = read("train"), read("dev")
    model = DirectPErel(lexicon.word_rows, lexicon.hashed_rows, len(labels))
    optimizer = torch.optim.Adam(model.parameters(), lr=1e-3, weight_decay=5e-6)
    start = perf_counter()
    for _ in range(epochs):
        random.shuffle(dialogues)
        model.train()
        for batch in minibatch(dialogues, 4):
            torch.nn.functional.cross_entropy(model(batch), torch.cat([gold for _, gold in batch])).backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 4.5)
            optimizer.step()
            optimizer.zero_grad()
        with torch.no_grad():
            found = torch.cat([model.eval()(batch).argmax(1) for batch in minibatch(dev, 16)])
    seconds = perf_counter() - start
    return seconds / epochs, float((found == torch.cat([gold for _, gold in dev])).float().mean())


def measure(corpus: Path, epochs: int) -> None:
    nlp, seconds, accuracy = _ours(corpus, epochs)
    print(
        f"An epoch of PErel: {seconds:.1f} s; dev accuracy after {epochs}: {100 * accuracy:.2f}", flush=True
    )
    direct_seconds, accuracy = _direct(nlp, corpus, epochs)
    print(f"Written directly: {direct_seconds:.1f} s; dev accuracy after {epochs}: {100 * accuracy:.2f}")
    print(f"  {direct_seconds / seconds:.2f}x")
