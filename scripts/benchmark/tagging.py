"""Tagging speed beside DistilBERT, `textcat` and the tokenizer alone."""

import subprocess
import sys
from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

import spacy
from spacy.language import Language

from spacy_posdar import LiveTagger
from spacy_posdar.catalogue import DEFAULT
from spacy_posdar.dialogue import make_gold_doc
from spacy_posdar.doc.gold import dialogue_of
from spacy_posdar.training.readers import read_docs

from . import rivals

ROUNDS = 5


def seconds(work: Callable[..., object], *arguments: Any) -> float:
    start = perf_counter()
    work(*arguments)
    return perf_counter() - start


def bundled(segment: str = "auto", pretrained: str = DEFAULT) -> Language:
    nlp = spacy.blank("en")
    nlp.add_pipe("dialogue_act_tagger", config={"segment": segment, "pretrained": pretrained})
    nlp("Load the weights.")
    return nlp


def _read_labels(nlp: Language, texts: Iterable[str]) -> list[list[str]]:
    return [[act.label_ for act in doc._.dialogue_acts] for doc in nlp.pipe(texts)]


def _read_categories(nlp: Language, texts: Iterable[str]) -> list[str]:
    return [max(doc.cats, key=doc.cats.__getitem__) for doc in nlp.pipe(texts)]


def _spoken(path: Path, count: int | None = None) -> list[list[tuple[str | None, str]]]:
    return [list(dialogue_of(doc)) for doc in islice(read_docs(spacy.blank("en"), path), count)]


def measure(corpus: Path) -> None:
    blank = spacy.blank("en")
    dialogues = _spoken(corpus / "dev.spacy")
    texts = [text for said in dialogues for _, text in said]
    distilbert = rivals.distilbert()

    others = _spoken(corpus / "train.spacy", 40)

    def rate(make: Callable[[], Language], work: Callable, as_inputs: Callable) -> Callable[[], float]:
        """Each round has a new pipeline, which has only read other dialogues."""
        inputs, other_inputs = as_inputs(dialogues), as_inputs(others)

        def one_round() -> float:
            work(nlp := make(), other_inputs)
            return len(texts) / seconds(work, nlp, inputs)

        return one_round

    def lines(talks: list, whole_turns: bool = False) -> list[str]:
        return [
            make_gold_doc(blank, [(who, text, None) for who, text in said], whole_turns=whole_turns).text
            for said in talks
        ]

    def rows(talks: list) -> list[str]:
        return [text for said in talks for _, text in said]

    turns, sample = partial(lines, whole_turns=True), texts[::24]
    large, few = bundled("auto", "general-large"), dialogues[::20]
    systems = {
        "DistilBERT": lambda: len(sample) / seconds(distilbert, sample),
        "default, whole turns": rate(bundled, _read_labels, turns),
        "default, lines": rate(partial(bundled, "lines"), _read_labels, lines),
        "tokenizer alone": rate(
            lambda: spacy.blank("en"), lambda nlp, talk: sum(map(len, nlp.pipe(talk))), turns
        ),
        "textcat": rate(partial(rivals.textcat, texts), _read_categories, rows),
        "general-large, whole turns": lambda: len(rows(few)) / seconds(_read_labels, large, turns(few)),
    }
    rounds = [{name: system() for name, system in systems.items()} for _ in range(ROUNDS)]
    for name in systems:
        ratios = sorted(rates[name] / rates["DistilBERT"] for rates in rounds)
        spread = f"{median(ratios):.1f}x DistilBERT ({ratios[0]:.1f} to {ratios[-1]:.1f})"
        print(f"{name}: {median(rates[name] for rates in rounds):,.0f} utterances/s, {spread}", flush=True)

    fives = [said[20:25] for said in dialogues]
    theirs = median(seconds(distilbert, [text for _, text in said]) for said in fives)
    for segment in ("lines", "auto"):
        nlp = bundled(segment)
        inputs = lines(fives)
        ours = median(
            seconds(lambda t, n=nlp: [a.label_ for a in n(t)._.dialogue_acts], text) for text in inputs
        )
        _compare(f"Five utterances through nlp(), {segment}", ours, "DistilBERT", theirs)

    spoken = [(speaker, text) for said in dialogues[:2] for speaker, text in said]
    theirs = median(seconds(distilbert, [text]) for _, text in spoken)
    for segment in ("lines", "auto"):
        live = LiveTagger(segment=segment)
        ours = median(seconds(live.push, *turn) for turn in spoken)
        _compare(f"A live push, {segment}", ours, "DistilBERT", theirs)


def _compare(name: str, ours: float, rival: str, theirs: float) -> None:
    print(f"{name}: {1000 * ours:.2f} ms, {rival} {1000 * theirs:.1f} ms, {theirs / ours:.1f}x", flush=True)


def measure_start() -> None:
    posdar = [sys.executable, "-m", "spacy_posdar"]
    commands = [
        [sys.executable, "-c", "import spacy; spacy.blank('en')"],
        [*posdar, "tag", "assets/example.txt"],
        [*posdar, "--help"],
    ]
    rounds = [[seconds(subprocess.check_output, command) for command in commands] for _ in range(5)]
    floor, tag, usage = map(median, zip(*rounds))
    print(f"posdar tag: {tag:.2f} s, {tag / floor:.2f} of spacy.blank's {floor:.2f} s; --help: {usage:.2f} s")
