"""The CPU time of summarising, beside that of tagging the same dialogues."""

from collections.abc import Callable
from pathlib import Path
from time import process_time

import torch
import typer

from spacy_posdar import catalogue, read, summarise, transitions
from spacy_posdar.pipeline.tagger import tagger_of


def _least_seconds(work: Callable[[], object]) -> float:
    spent = []
    for _ in range(3):
        start = process_time()
        work()
        spent.append(process_time() - start)
    return min(spent)


def main(transcripts: Path, model: str = catalogue.DEFAULT) -> None:
    """TRANSCRIPTS is a file or a folder."""
    torch.set_num_threads(1)
    tagger, turns = tagger_of(catalogue.load(model)), read(transcripts, warn=lambda _: None)
    acts = tagger.tag(turns)
    words = sum(row["words"] for row in summarise(acts))
    tagging = _least_seconds(lambda: tagger.tag(turns))
    print(f"{len(acts):,} dialogues, {words:,} words, links: {acts[0].linked}")
    print(f"tagging: {1e6 * tagging / words:.2f} µs a word")
    for name, work in {
        "summarise": lambda: summarise(acts),
        "transitions": lambda: transitions(acts),
    }.items():
        seconds = _least_seconds(work)
        print(f"{name}: {1e6 * seconds / words:.2f} µs a word, {seconds / tagging:.1%} of tagging")


if __name__ == "__main__":
    typer.run(main)
