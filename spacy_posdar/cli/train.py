"""`posdar train`: a model of one's own labels."""

from collections import Counter, defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from spacy_posdar import catalogue
from spacy_posdar.cli import options
from spacy_posdar.cli.console import progress_bar, say
from spacy_posdar.cli.tables import Table, read_splits
from spacy_posdar.errors import InputError
from spacy_posdar.files import staged
from spacy_posdar.formats import Columns
from spacy_posdar.records import Dialogue
from spacy_posdar.reports.escape import printable

if TYPE_CHECKING:
    from spacy_posdar.training.fitting import Fitted

MAX_LABELS = 500
_MODEL_FILES = {"README.md", "config.cfg", "dialogue_act_tagger", "meta.json", "tokenizer", "vocab"}


@options.with_columns("label")
def train(
    table: Table,
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="The folder for the pipeline.")],
    dev: Annotated[
        Path | None, Option(metavar="TABLE", help="Held-out rows. Without it, 15% of the labelled rows.")
    ] = None,
    lang: Annotated[
        str | None, Option(metavar="CODE", help="spaCy's code for a language written without spaces: zh, ja.")
    ] = None,
    start: Annotated[
        str,
        Option(
            metavar="NAME", help="scratch, or a ready model. auto tries scratch and, for English, meeting."
        ),
    ] = "auto",
    seed: Annotated[int, Option(metavar="N", help="For the split and the training.")] = 0,
    encoding: options.Encoding = None,
    *,
    columns: Columns,
) -> None:
    """Train a tagger on a table of labelled utterances."""
    if start not in ("auto", "scratch"):
        catalogue.model_info(start, "--start").check_installed()
    _check_output(output, [table, dev or table])
    training, held_out = read_splits(table, dev, columns, encoding, seed)
    counts = _check_labels(table, training, held_out)
    if lang:
        _check_language(lang)
    from spacy_posdar.training.fitting import fit

    with staged(output) as draft, progress_bar("steps") as bar:

        def report(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        fitted = fit(training, held_out, lang=lang, start=start, seed=seed, report=report)
        fitted.nlp.to_disk(draft)
        (draft / "README.md").write_text(_card(fitted, table, counts), "utf-8")
    print(f"{printable(str(output))}: {_summary(fitted)}")


def _check_output(output: Path, inputs: list[Path]) -> None:
    """Only an earlier model may be replaced."""
    names = {path.name for path in output.iterdir()} if output.exists() else set()
    holds_input = any(path.resolve().is_relative_to(output.resolve()) for path in inputs)
    if holds_input or (names and names != _MODEL_FILES):
        raise InputError(f"{output}: this folder holds more than an earlier model; name a new one with -o")


def _check_labels(table: Path, training: list[Dialogue], held_out: list[Dialogue]) -> Counter[str]:
    counts, held = (
        Counter(act.label for dialogue in part for act in dialogue.utterances if act.label)
        for part in (training, held_out)
    )
    if not 2 <= len(counts) <= MAX_LABELS:
        raise InputError(
            f"{table}: expected 2 to {MAX_LABELS} different labels to train on, got {len(counts):,}; "
            "name the right column with --label-column"
        )
    spellings = defaultdict(list)
    for label in counts + held:
        spellings[label.casefold()].append(label)
    for same in spellings.values():
        if len(same) > 1:
            say(f"warning: {table}: {' and '.join(map(repr, same))} differ only in case, and stay two labels")
    if unseen := sorted(held.keys() - counts.keys()):
        say(
            f"warning: {table}: only held-out rows have {', '.join(map(repr, unseen))}, so the model will not"
        )
    return counts


def _check_language(lang: str) -> None:
    import spacy

    try:
        spacy.blank(lang)
    except (ImportError, ValueError) as error:
        raise InputError(f"--lang {lang}: {' '.join(str(error).split())}") from error


def _summary(fitted: "Fitted") -> str:
    scores = fitted.scores
    rows = sum(label["support"] for label in scores["per_label"].values())
    origin = "scratch" if fitted.start == "scratch" else f"the bundled {fitted.start} model"
    return (
        f"accuracy {scores['accuracy']:.3f} and macro F1 {scores['macro_f1']:.3f} "
        f"on {rows:,} held-out rows, trained from {origin}"
    )


def _card(fitted: "Fitted", table: Path, counts: Counter[str]) -> str:
    licence = fitted.nlp.meta["license"]
    terms = (
        f"The weights that it started from are under {licence}."
        if licence
        else "It started from no other weights."
    )
    if fitted.nlp.lang == "en":
        terms += " The segmenter in `dialogue_act_tagger/segmenter` has its own `LICENCE.md`."
    labels = "".join(f"    {count:>7,}  {printable(label)}\n" for label, count in counts.most_common())
    return (
        f"# Dialogue act tagger\n\nMade by `posdar train`: {_summary(fitted)}.\n\n"
        f"## Licence\n\nThe terms of your own data apply. {terms}\n\n"
        f"## Training rows\n\n    {printable(table.name)}\n\n{labels}"
    )
