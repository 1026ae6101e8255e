"""How time and memory grow. Each measurement has a process of its own, for a peak of its own."""

from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from typing import Any

import spacy

from spacy_posdar import LiveTagger
from spacy_posdar.training.readers import read_docs

from .tagging import bundled, seconds


def _peak_megabytes() -> float:
    # `ru_maxrss` would carry over the peak of the process that started this one.
    status = dict(line.split(":") for line in Path("/proc/self/status").read_text().splitlines())
    return int(status["VmHWM"].split()[0]) / 1024


def _one_dialogue(lines: list[str]) -> tuple[float, float]:
    nlp = bundled()

    def work() -> None:
        for act in nlp("\n".join(lines))._.dialogue_acts:
            _ = (
                act._.dialogue_act,
                act._.speaker,
                act._.confidence,
                act._.dialogue_act_scores,
                act._.responses,
            )

    before = _peak_megabytes()
    first = seconds(work)
    added = _peak_megabytes() - before
    return median([first, seconds(work), seconds(work)]), added


def _many_dialogues(lines: list[str], count: int) -> list[float]:
    endless = cycle(lines)
    docs = bundled().pipe("\n".join(islice(endless, 10)) for _ in range(count))
    return [
        _peak_megabytes() for number, _ in enumerate(docs, 1) if number in (count // 20, count // 2, count)
    ]


def _pushes(count: int) -> list[tuple[float, float]]:
    live, tenth, stages = LiveTagger(), count // 10, []
    for start in range(0, count, tenth):
        times = [seconds(live.push, n % 2, f"Is w{n}x near q{n}z?") for n in range(start, start + tenth)]
        stages.append((1000 * median(times), _peak_megabytes()))
    return [stages[1], stages[4], stages[9]]


def _apart(function: Callable, *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def measure(corpus: Path, count: int) -> None:
    docs = read_docs(spacy.blank("en"), corpus / "dev.spacy")
    lines = [line for doc in docs for line in doc.text.splitlines()]
    # Every tenth of the same lines, so that both dialogues have utterances of the same length.
    (time, memory), (long_time, long_memory) = (_apart(_one_dialogue, lines[:15000:step]) for step in (10, 1))
    print(f"1,500 to 15,000 utterances: {time:.3f} to {long_time:.3f} s, {long_time / time:.1f}x; ", end="")
    print(f"{memory:.0f} to {long_memory:.0f} MB added, {long_memory / memory:.1f}x", flush=True)
    peaks = ", ".join(f"{peak:.0f}" for peak in _apart(_many_dialogues, lines, count))
    print(f"{count:,} dialogues of ten utterances, peak after 5%, 50% and 100%: {peaks} MB", flush=True)
    stages = "; ".join(f"{time:.2f} ms, {peak:.0f} MB" for time, peak in _apart(_pushes, count))
    print(f"{count:,} pushes of new words, after 20%, 50% and 100%: {stages}")
