"""`posdar train` beside spaCy's `textcat` and a character n-gram linear SVM, on the same rows."""

import csv
import json
import random
import subprocess
import sys
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

import spacy
import typer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from spacy.tokens import DocBin

from spacy_posdar.corpora import CORPORA
from spacy_posdar.formats import read_labelled

from .tagging import seconds

Row = tuple[str, str | None, str, str | None]  # dialogue, speaker, text, label


def _dihana(archives: Path, folder: Path) -> dict[str, list[list[Row]]]:
    zipfile.ZipFile(archives / "dihana.zip").extractall(folder)
    return {
        file.stem: [
            [(talk.id, turn.speaker, turn.text, turn.label) for turn in talk.turns]
            for talk in read_labelled(file)
        ]
        for file in folder.rglob("dihana/*.csv")
    }


def _mrda(archives: Path, folder: Path) -> dict[str, list[list[Row]]]:
    splits = CORPORA["mrda-general"].read(archives / "mrda.zip")
    return {
        name: [[(each.id, act.speaker, act.text, act.label) for act in each.utterances] for each in split]
        for name, split in splits.items()
    }


def _first(dialogues: list[list[Row]], count: int, seed: int) -> list[Row]:
    shuffled = random.Random(seed).sample(dialogues, len(dialogues))
    return [row for dialogue in shuffled for row in dialogue][:count]


def _run(*arguments: object) -> str:
    return subprocess.check_output([sys.executable, "-m", *map(str, arguments)], text=True)


def _ours(tables: dict[str, list[Row]], folder: Path, seed: int) -> str:
    for name, rows in tables.items():
        with (folder / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([("dialogue", "speaker", "text", "label"), *rows])
    model = folder / "ours"
    time = seconds(
        _run,
        "spacy_posdar",
        "train",
        folder / "train.csv",
        "--dev",
        folder / "dev.csv",
        "-o",
        model,
        "--seed",
        seed,
    )
    scores = json.loads(_run("spacy_posdar", "evaluate", folder / "test.csv", "--model", model, "--json"))
    origin = "meeting" if spacy.load(model).meta["license"] else "scratch"
    return f"{100 * scores['accuracy']:.1f} ({time:.0f} s, from {origin})"


def _svm(tables: dict[str, list[Row]], folder: Path, seed: int) -> str:
    data = {name: list(zip(*rows))[2:] for name, rows in tables.items()}
    models = [
        make_pipeline(
            TfidfVectorizer(analyzer="char", ngram_range=(1, 5), sublinear_tf=True), LinearSVC(C=cost)
        )
        for cost in (0.3, 1, 3)
    ]
    best = max(models, key=lambda model: model.fit(*data["train"]).score(*data["dev"]))
    return f"{100 * best.score(*data['test']):.1f}"


def _textcat(tables: dict[str, list[Row]], folder: Path, seed: int) -> str:
    """The default ensemble under `spacy train`, with the best of at most ten epochs on dev."""
    nlp, labels = spacy.blank("xx"), {str(row[3]) for row in tables["train"]}
    for name in ("train", "dev"):
        docs = DocBin()
        for *_, text, label in tables[name]:
            doc = nlp(text)
            doc.cats = {known: float(known == label) for known in labels}
            docs.add(doc)
        docs.to_disk(folder / f"{name}.spacy")
    config = spacy.blank("xx")
    config.add_pipe("textcat")
    config.config.to_disk(folder / "textcat.cfg")
    options = {
        "paths.train": folder / "train.spacy",
        "paths.dev": folder / "dev.spacy",
        "system.seed": seed,
        "training.max_epochs": 10,
        "training.score_weights.cats_score": 0.0,
        "training.score_weights.cats_micro_f": 1.0,
    }
    flags = [f"--{name}={value}" for name, value in options.items()]
    time = seconds(_run, "spacy", "train", folder / "textcat.cfg", "-o", folder / "textcat", *flags)
    *_, texts, gold = zip(*tables["test"])
    found = [
        max(doc.cats, key=doc.cats.__getitem__)
        for doc in spacy.load(folder / "textcat/model-best").pipe(texts)
    ]
    return f"{100 * sum(a == b for a, b in zip(found, gold)) / len(gold):.1f} ({time:.0f} s)"


def main(
    archives: str = typer.Option(help="Holds dihana.zip and mrda.zip."),
    rows: str = "2000,20000",
    systems: str = "ours,svm,textcat",
    split: str = "test",
    seed: int = 0,
) -> None:
    """ARCHIVES holds dihana.zip and mrda.zip. Every system also gets 1,000 dev rows to choose by."""
    known = {"ours": _ours, "svm": _svm, "textcat": _textcat}
    for corpus, read in (("DIHANA", _dihana), ("MRDA general", _mrda)):
        with TemporaryDirectory() as name:
            splits = read(Path(archives.strip('"')), Path(name))  # on Windows, weasel leaves the quotes in
            for count in map(int, rows.split(",")):
                tables = {
                    "train": _first(splits["train"], count, seed),
                    "dev": _first(splits["dev"], 1000, seed),
                    "test": [row for dialogue in splits[split] for row in dialogue],
                }
                found = [
                    f"{system} {known[system](tables, Path(name), seed)}" for system in systems.split(",")
                ]
                print(f"{corpus}, {len(tables['train']):,} rows: {'; '.join(found)}", flush=True)


if __name__ == "__main__":
    typer.run(main)
