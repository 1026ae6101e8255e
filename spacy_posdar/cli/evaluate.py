"""`posdar evaluate`: score a model on a labelled table or on labelled excerpts."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from spacy_posdar import catalogue
from spacy_posdar.cli import options
from spacy_posdar.cli.console import progress_bar, warn
from spacy_posdar.cli.tables import read_table
from spacy_posdar.formats import Columns
from spacy_posdar.reports.escape import json_line, printable
from spacy_posdar.tagging.evaluation import check_labels, holds_excerpts, score, with_table_links
from spacy_posdar.tagging.transcripts import FileTagger


@options.with_columns("label")
def evaluate(
    file: Annotated[
        Path, Argument(metavar="FILE", readable=False, help="A labelled table, or JSON Lines of excerpts.")
    ],
    model: options.Model = catalogue.DEFAULT,
    segment: Annotated[
        Literal["auto", "lines"] | None,
        Option(help="auto gives the model raw turns, as for excerpts; lines gives it a table's rows."),
    ] = None,
    json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
    encoding: options.Encoding = None,
    *,
    columns: Columns,
) -> None:
    """Compare a model's boundaries, labels and links with those of a file."""
    catalogue.check_model(model)
    if holds_excerpts(file):
        from spacy_posdar.corpora.excerpts import read_excerpts

        gold, tagger = read_excerpts(file), FileTagger(model, segment or "auto")
    else:
        gold = [with_table_links(dialogue, file) for dialogue in read_table(file, columns, encoding)]
        tagger = FileTagger(model, segment or "lines")
    check_labels(tagger, gold, file, warn)
    with progress_bar("dialogues", len(gold)) as bar:
        scores = score(tagger, gold, bar.update)
    print(json_line(scores) if json else "\n".join(_lines(scores)))


def _lines(scores: dict[str, Any]) -> Iterator[str]:
    kappa = "undefined" if scores["kappa"] is None else f"{scores['kappa']:.3f}"
    yield (
        "rows {rows:,}   accuracy {accuracy:.3f}   macro F1 {macro_f1:.3f}   kappa ".format(**scores) + kappa
    )
    yield f"calibration error {scores['calibration_error']:.3f}"
    if scores["dser"] is not None:
        yield f"utterances not found exactly (DSER) {scores['dser']:.3f}"
    if scores["links"]:
        yield "links {support:,}   precision {p:.3f}   recall {r:.3f}   F1 {f:.3f}".format(**scores["links"])
    labels, matrix = scores["confusion"].values()
    names = [f"{number:>2} {printable(label)}" for number, label in enumerate(labels, 1)]
    width = max(map(len, names))
    yield f"\n{'':{width}}  precision  recall     F1     rows"
    for name, own in zip(names, scores["per_label"].values()):
        yield f"{name:{width}}  {own['p']:9.3f}  {own['r']:6.3f}  {own['f']:5.3f}  {own['support']:7,}"
    cell = max(len(str(max(map(max, matrix)))), len(str(len(labels)))) + 1
    yield "\nConfusion: a row is the file's label, a column the model's."
    yield " " * width + "".join(f"{number:{cell}}" for number in range(1, len(labels) + 1))
    for name, row in zip(names, matrix):
        yield f"{name:{width}}" + "".join(f"{count or '.':>{cell}}" for count in row)
