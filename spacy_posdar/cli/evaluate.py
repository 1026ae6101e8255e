"""`posdar evaluate`: score a model on a labelled table."""

from collections import Counter
from collections.abc import Iterator
from typing import Annotated, Any

from typer import Option

from spacy_posdar.cli import options
from spacy_posdar.cli.console import progress_bar, say
from spacy_posdar.cli.tables import Table, read_table
from spacy_posdar.cli.tagging import FileTagger, Settings
from spacy_posdar.errors import InputError
from spacy_posdar.formats import Columns
from spacy_posdar.reports.escape import json_line, printable


@options.with_columns("label")
def evaluate(
    table: Table,
    model: options.Model = "conversation",
    json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
    encoding: options.Encoding = None,
    *,
    columns: Columns,
) -> None:
    """Compare a model's labels with those of a table."""
    dialogues = read_table(table, columns, encoding)
    from spacy_posdar.pipeline.scorer import label_scores

    tagger = FileTagger(Settings(model, "lines", None, encoding, columns))
    gold = {turn.label for dialogue in dialogues for turn in dialogue.turns if turn.label}
    unknown = sorted(gold - set(tagger.component.labels))
    listed = ", ".join(map(repr, unknown[:10]))
    if len(unknown) == len(gold):
        raise InputError(
            f"{table}: {model} has none of this table's labels ({listed}); name one with --model"
        )
    if unknown:
        say(
            f"warning: {table}: {model} lacks {len(unknown)} of its labels ({listed}); those rows count as wrong"
        )
    pairs: Counter[tuple[str, str]] = Counter()
    with progress_bar("dialogues", len(dialogues)) as bar:
        for dialogue, tagged in zip(dialogues, tagger.tag_dialogues(dialogues)):
            turns = zip(dialogue.turns, tagged.utterances, strict=True)
            pairs.update((turn.label, act.label) for turn, act in turns if turn.label)
            bar.update()
    scores = label_scores(pairs.elements())
    labels = list(dict.fromkeys([*scores["per_label"], *(given for _, given in pairs)]))
    matrix = [[pairs[right, given] for given in labels] for right in labels]
    scores |= {"rows": pairs.total(), "confusion": {"labels": labels, "matrix": matrix}}
    print(json_line(scores) if json else "\n".join(_lines(scores)))


def _lines(scores: dict[str, Any]) -> Iterator[str]:
    kappa = "undefined" if scores["kappa"] is None else f"{scores['kappa']:.3f}"
    yield (
        "rows {rows:,}   accuracy {accuracy:.3f}   macro F1 {macro_f1:.3f}   kappa ".format(**scores) + kappa
    )
    labels, matrix = scores["confusion"].values()
    names = [f"{number:>2} {printable(label)}" for number, label in enumerate(labels, 1)]
    width = max(map(len, names))
    yield f"\n{'':{width}}  precision  recall     F1     rows"
    for name, own in zip(names, scores["per_label"].values()):
        yield f"{name:{width}}  {own['p']:9.3f}  {own['r']:6.3f}  {own['f']:5.3f}  {own['support']:7,}"
    cell = max(len(str(max(map(max, matrix)))), len(str(len(labels)))) + 1
    yield "\nConfusion: a row is the table's label, a column the model's."
    yield " " * width + "".join(f"{number:{cell}}" for number in range(1, len(labels) + 1))
    for name, row in zip(names, matrix):
        yield f"{name:{width}}" + "".join(f"{count or '.':>{cell}}" for count in row)
