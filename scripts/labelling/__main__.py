"""`python -m scripts.labelling`. `check` and `agreement` import no spaCy, so they answer at once."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from scripts.labelling.agreement import agreement
from scripts.labelling.answers import Act, FormError, read_answers
from scripts.labelling.sheet import Passage, Sheet

if TYPE_CHECKING:
    from spacy_posdar.records import Dialogue


def main(argv: list[str] | None = None) -> None:
    args = _parser().parse_args(argv)
    try:
        args.run(args)
    except (ValueError, OSError) as error:
        sys.exit(str(error))


def _sheets(args: Namespace) -> None:
    from scripts.labelling.batches import make_sheets

    options = {"count": args.count, "lines": args.lines, "quotas": dict(args.quota), "seed": args.seed}
    make_sheets(args.candidates, args.prefix, _sources(args), args.assets / "talk" / "labels", **options)


def _check(args: Namespace) -> list[tuple[Passage, list[Act]]]:
    answered, faults = [], []
    for path in args.answers:
        sheet = Sheet.load(args.sheets / path.name)
        try:
            answers = read_answers(sheet, path, args.partial)
            answered += [(sheet.passages[index], acts) for index, acts in answers.items()]
        except FormError as error:
            faults.append(str(error))
    if faults:
        raise FormError("\n".join(faults))
    acts = [act for _, acts in answered for act in acts]
    links = sum(act.responds_to is not None for act in acts)
    print(f"The form is right: {len(answered):,} excerpts, {len(acts):,} utterances, {links:,} links")
    return answered


def _collect(args: Namespace) -> None:
    if not (args.labels or args.jsonl):
        raise ValueError("collect: give --labels, --jsonl or both")
    answered = _check(args)
    from scripts.labelling.batches import collect

    collect(answered, _sources(args), args.labels, args.jsonl)


def _agreement(args: Namespace) -> None:
    passes = []
    for path in sorted(args.second.glob("*.txt")):
        sheet = Sheet.load(args.sheets / path.name)
        first, second = (read_answers(sheet, each, partial=True) for each in (args.first / path.name, path))
        passes += [(first[index], second[index]) for index in first if index in second]
    if not passes:
        raise ValueError(f"{args.first} and {args.second} answer no excerpt in common")
    print(", ".join(f"{name} {round(value, 1):,}" for name, value in agreement(passes).items()))


def _sources(args: Namespace) -> dict[str, "Dialogue"]:
    from spacy_posdar.corpora.talk.sources import read_sources

    return {dialogue.id: dialogue for dialogue in read_sources(args.downloads, args.assets)}


def quota(text: str) -> tuple[str, float]:
    source, _, share = text.partition("=")
    return source, float(share)


def _parser() -> ArgumentParser:
    sources, answers = ArgumentParser(add_help=False), ArgumentParser(add_help=False)
    sources.add_argument("--downloads", type=Path, default="assets/downloads", help="the fetched sources")
    sources.add_argument("--assets", type=Path, default="assets", help="holds talk/ and everyday/")
    answers.add_argument("sheets", type=Path, help="the sheets' folder")
    answers.add_argument("answers", type=Path, nargs="+", help="files, each named as its sheet")
    answers.add_argument("--partial", action="store_true", help="allow excerpts without an answer")
    parser = ArgumentParser(prog="python -m scripts.labelling")
    commands = parser.add_subparsers(required=True)

    sheets = commands.add_parser("sheets", parents=[sources], help="choose excerpts and write sheets")
    sheets.add_argument("candidates", type=Path, help="excerpts with a model's labels and confidences")
    sheets.add_argument("prefix", type=Path, help="sheets/b gives sheets/b01.txt...")
    sheets.add_argument("--count", type=int, default=20, help="sheets (%(default)s)")
    sheets.add_argument("--lines", type=int, default=1300, help="lines a sheet (%(default)s)")
    sheets.add_argument("--quota", type=quota, nargs="+", default=[], metavar="SOURCE=PERCENT")
    sheets.add_argument("--seed", type=int, default=0)
    sheets.set_defaults(run=_sheets)

    commands.add_parser("check", parents=[answers], help="check the form of answers").set_defaults(run=_check)

    collect = commands.add_parser(
        "collect", parents=[sources, answers], help="check answers and write excerpts"
    )
    collect.add_argument("--labels", type=Path, help="as offsets: assets/talk/labels/BATCH.txt")
    collect.add_argument("--jsonl", type=Path, help="with their text")
    collect.set_defaults(run=_collect)

    compare = commands.add_parser("agreement", help="compare two passes over the same sheets")
    for name, what in (("sheets", "sheets"), ("first", "first pass"), ("second", "second pass, of a sample")):
        compare.add_argument(name, type=Path, help=f"the folder of the {what}")
    compare.set_defaults(run=_agreement)
    return parser


if __name__ == "__main__":
    main()
