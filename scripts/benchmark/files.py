"""Measure reading and writing beside tagging, a second worker's gain, and the command against another checkout."""

import csv
import io
import json
import os
import random
import subprocess
import sys
import time
import timeit
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Annotated, Any, NamedTuple

import torch
import typer
from spacy.language import Language

from spacy_posdar import catalogue
from spacy_posdar.formats import read
from spacy_posdar.labels import glossary
from spacy_posdar.pipeline.tagger import tagger_of
from spacy_posdar.reports.output import FormatName, write

SECONDS_A_WORD = 0.4  # 150 words a minute
OUTPUTS: tuple[FormatName, ...] = ("table", "jsonl", "csv", "html")


class Line(NamedTuple):
    speaker: int
    text: str
    start: float
    end: float

    def words(self) -> Iterator[tuple[str, float, float]]:
        for place, word in enumerate(self.text.split()):
            start = self.start + place * SECONDS_A_WORD
            yield word, round(start, 2), round(start + SECONDS_A_WORD, 2)


def make_lines(minutes: float, seed: int = 0) -> list[Line]:
    """Turns of one to four of the glossary's examples."""
    chance, examples = random.Random(seed), [entry.example for entry in glossary("conversation")]
    lines: list[Line] = []
    start = 0.0
    while start < 60 * minutes:
        text = " ".join(chance.choices(examples, k=chance.randint(1, 4)))
        end = round(start + SECONDS_A_WORD * len(text.split()), 2)
        lines.append(Line(len(lines) % 3, text, start, end))
        start = end
    return lines


def clock(seconds: float, point: str = ".") -> str:
    return f"{time.strftime('%H:%M:%S', time.gmtime(seconds))}{point}{int(seconds % 1 * 1000):03}"


def cues(lines: list[Line], point: str) -> str:
    return "".join(
        f"{number}\n{clock(start, point)} --> {clock(end, point)}\nSpeaker {speaker}: {text}\n\n"
        for number, (speaker, text, start, end) in enumerate(lines, 1)
    )


def delimited(lines: list[Line], delimiter: str) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows([Line._fields, *lines])
    return text.getvalue()


def plain(lines: list[Line]) -> str:
    return "".join(f"Speaker {line.speaker}: {line.text}\n" for line in lines)


def aws_items(lines: list[Line]) -> Iterator[dict[str, Any]]:
    for line in lines:
        for word, start, end in line.words():
            item = {"speaker_label": f"spk_{line.speaker}", "type": "pronunciation"}
            bare = word.rstrip(".,?!")
            yield item | {"start_time": str(start), "end_time": str(end), "alternatives": [{"content": bare}]}
            if bare != word:
                yield item | {"type": "punctuation", "alternatives": [{"content": word[len(bare) :]}]}


def transcripts(lines: list[Line]) -> dict[str, str]:
    """The same conversation in each text format, by file name."""
    whole = " ".join(line.text for line in lines)
    words = [(line.speaker, *word) for line in lines for word in line.words()]
    timed = [{"word": w, "punctuated_word": w, "start": a, "end": b, "speaker": s} for s, w, a, b in words]
    in_ms = [
        {"text": w, "start": int(a * 1000), "end": int(b * 1000), "speaker": "ABC"[s]} for s, w, a, b in words
    ]
    whisperx = [
        line._asdict() | {"words": [{"word": w, "start": a, "end": b} for w, a, b in line.words()]}
        for line in lines
    ]
    documents = {
        "whisper": {"text": whole, "segments": [{"text": t, "start": a, "end": b} for _, t, a, b in lines]},
        "whisperx": {"segments": whisperx},
        "aws": {"results": {"transcripts": [{"transcript": whole}], "items": list(aws_items(lines))}},
        "deepgram": {"results": {"channels": [{"alternatives": [{"transcript": whole, "words": timed}]}]}},
        "assemblyai": {"status": "completed", "text": whole, "words": in_ms, "utterances": None},
        "messages": {
            "messages": [{"role": ("user", "assistant")[s % 2], "content": t} for s, t, _, _ in lines]
        },
    }
    convokit = (
        {"id": str(number), "conversation_id": "0", "speaker": str(line.speaker), "text": line.text}
        for number, line in enumerate(lines)
    )
    return {
        "captions.vtt": f"WEBVTT\n\n{cues(lines, '.')}",
        "captions.srt": cues(lines, ","),
        **{f"{name}.json": json.dumps(document) for name, document in documents.items()},
        "convokit.jsonl": "\n".join(map(json.dumps, convokit)),
        "plain.txt": plain(lines),
        "otter.txt": "".join(f"Speaker {s}  {clock(a)[1:-4]}\n{t}\n\n" for s, t, a, _ in lines),
        "table.csv": delimited(lines, ","),
        "table.tsv": delimited(lines, "\t"),
    }


def fastest(work: Callable[[], object], repeats: int) -> float:
    return min(timeit.repeat(work, "gc.enable()", number=1, repeat=repeats))


def measure_file(nlp: Language, path: Path, repeats: int) -> str:
    (dialogue,) = read(path)
    tag = partial(tagger_of(nlp).tag, [dialogue], "lines" if dialogue.table else "auto")
    tagged, tagging, reading = tag(), fastest(tag, repeats), fastest(partial(read, path), repeats)

    def report(format: FormatName) -> None:
        write(tagged, format, path.with_name("output"))

    ratios = [f"{(reading + fastest(partial(report, format), repeats)) / tagging:.2f}" for format in OUTPUTS]
    times = [f"{1000 * seconds:,.1f}" for seconds in (tagging, reading)]
    return " | ".join([f"| {path.name}", f"{len(tagged[0].utterances):,}", *times, *ratios]) + " |"


def measure_formats(folder: Path, minutes: float, repeats: int) -> None:
    nlp = catalogue.load()
    print(f"\n{minutes:g} minutes of speech: (reading + writing) / tagging, for each output format\n")
    print(f"| input | utterances | tagging, ms | reading, ms | {' | '.join(OUTPUTS)} |")
    print("|---" * (4 + len(OUTPUTS)) + "|")
    for name, text in transcripts(make_lines(minutes)).items():
        (folder / name).write_text(text, "utf-8")
        print(measure_file(nlp, folder / name, repeats), flush=True)


def measure_workers(folder: Path, files: int, minutes: float) -> None:
    archive = folder / "archive"
    archive.mkdir()
    for number in range(files):
        (archive / f"{number}.txt").write_text(plain(make_lines(minutes, seed=number)), "utf-8")
    print(f"\n{files:,} files of {minutes:g} minutes: the whole command, start-up included\n", flush=True)
    seconds = {}
    for workers in (1, 2):
        arguments = ["tag", str(archive), "-o", str(folder / f"out{workers}"), "--workers", str(workers)]
        run = partial(subprocess.run, [sys.executable, "-m", "spacy_posdar", *arguments], check=True)
        seconds[workers] = fastest(run, 1)
        print(
            f"--workers {workers}: {seconds[workers]:.1f} s, {files / seconds[workers]:,.0f} files a second"
        )
    print(f"two workers / one: {seconds[1] / seconds[2]:.2f}x")


def time_command(checkout: Path, folder: Path) -> tuple[float, int]:
    """The seconds that this checkout's `posdar tag FOLDER -o OUT` takes with its defaults, and the files written."""
    with TemporaryDirectory() as output:
        command = [sys.executable, "-m", "spacy_posdar", "tag", str(folder), "-o", output]
        started = time.perf_counter()
        run = subprocess.run(
            command,
            cwd=checkout,
            env=os.environ | {"PYTHONPATH": str(checkout)},
            capture_output=True,
            text=True,
        )
        seconds = time.perf_counter() - started
        if run.returncode:
            sys.exit(f"{checkout}: {run.stderr}")
        return seconds, len(list(Path(output).rglob("*.jsonl")))


def compare_checkouts(folder: Path, other: Path, runs: int) -> None:
    """The two take turns, so that a busy spell slows both. The first round fills the caches and is not counted."""
    checkouts = {"other": other.resolve(), "this": Path(__file__).resolve().parents[2]}
    seconds: dict[str, list[float]] = {name: [] for name in checkouts}
    for round in range(runs + 1):
        for name, checkout in checkouts.items():
            taken, files = time_command(checkout, folder.resolve())
            seconds[name] += [taken] if round else []
            print(
                f"{name}, {f'run {round}' if round else 'warming up'}: {files:,} files, {taken:.1f} s",
                flush=True,
            )
    theirs, ours = map(median, seconds.values())
    print(f"medians of {runs}: other {theirs:.1f} s, this {ours:.1f} s, other / this {theirs / ours:.2f}x")


def main(
    folder: Annotated[Path | None, typer.Argument(exists=True, help="Real transcripts.")] = None,
    other: Annotated[
        Path | None, typer.Argument(exists=True, help="Another checkout of the project.")
    ] = None,
    runs: Annotated[int, typer.Option(min=1)] = 3,
    small_minutes: float = 2,
    long_minutes: float = 600,
    files: int = 10_000,
    file_minutes: float = 3,
) -> None:
    """Time the command on FOLDER against OTHER's or, without them, made-up files. A size of 0 leaves that part out."""
    if folder and other:
        return compare_checkouts(folder, other, runs)
    if folder:
        raise typer.BadParameter("name the checkout to compare with, after the folder")
    torch.set_num_threads(1)
    with TemporaryDirectory() as scratch:
        for minutes, repeats in ((small_minutes, 20), (long_minutes, 3)):
            if minutes:
                measure_formats(Path(scratch), minutes, repeats)
        if files:
            measure_workers(Path(scratch), files, file_minutes)


if __name__ == "__main__":
    typer.run(main)
