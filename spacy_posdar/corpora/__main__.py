"""`python -m spacy_posdar.corpora`: fetch a corpus, then convert it."""

import os
import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from spacy_posdar.corpora import CORPORA
from spacy_posdar.corpora.convert import describe_splits, save_splits
from spacy_posdar.corpora.fetch import fetch
from spacy_posdar.corpora.talk import read_talk, sources, write_turns
from spacy_posdar.corpora.talk.everyday import read_everyday
from spacy_posdar.errors import InputError
from spacy_posdar.records import Dialogue

DOWNLOADS = Path("assets/downloads")


def main(argv: list[str] | None = None) -> None:
    args = _parser().parse_args(argv)
    try:
        args.run(args)
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")


def _fetch(args: Namespace) -> None:
    local = args.archives or os.environ.get("POSDAR_ARCHIVES")
    for archive in sources.ARCHIVES if args.name == "talk" else [CORPORA[args.name].archive]:
        print(f"{fetch(archive, args.to, Path(local).expanduser() if local else None)}: verified")


def _convert(args: Namespace) -> None:
    folder, unlabelled = args.to / args.name, None
    if args.name == "talk":
        splits, unlabelled = read_talk(args.downloads, args.assets)
    elif args.name == "everyday":
        splits = {name: read_everyday(args.assets / "everyday", name) for name in ("train", "more", "dev")}
    else:
        corpus = CORPORA[args.name]
        splits = corpus.read(args.downloads / corpus.archive.filename)
    splits = {name: _spread(dialogues, args.limit) for name, dialogues in splits.items()}
    save_splits(splits, folder)
    print(*describe_splits(splits, folder), sep="\n")
    if unlabelled is not None:
        path, kept = folder / "unlabelled.jsonl", _spread(unlabelled, args.limit)
        write_turns(kept, path)
        words = sum(len(text.split()) for dialogue in kept for _, text in dialogue)
        print(f"{path}: {len(kept):,} dialogues, {words:,} words")


def _spread(dialogues: list[Dialogue], limit: int | None) -> list[Dialogue]:
    """At most `limit`, evenly spaced, so that a small run still meets several sources."""
    count = min(limit or len(dialogues), len(dialogues))
    return [dialogues[number * len(dialogues) // count] for number in range(count)]


def _unquoted(value: str) -> str:
    """On Windows, weasel leaves a command's quotes in its arguments."""
    return re.sub(r"""^(["'])(.*)\1$""", r"\2", value)


def _positive(value: str) -> int:
    if not value.isdecimal() or not int(value):
        raise ArgumentTypeError(f"expected a whole number above 0, got {value!r}")
    return int(value)


def _parser() -> ArgumentParser:
    parser = ArgumentParser(prog="python -m spacy_posdar.corpora", description="Fetch and convert corpora.")
    commands = parser.add_subparsers(dest="command", required=True)

    fetching = commands.add_parser("fetch", help="get a corpus's archives and verify them")
    fetching.add_argument("name", choices=[*CORPORA, "talk"])
    fetching.add_argument("--to", type=Path, default=DOWNLOADS, help="folder for the archives (%(default)s)")
    # A bare --archives is what an empty project variable leaves on the command line.
    fetching.add_argument(
        "--archives",
        nargs="?",
        type=_unquoted,
        help="copy from under this folder (POSDAR_ARCHIVES); no download",
    )
    fetching.set_defaults(run=_fetch)

    converting = commands.add_parser("convert", help="write TO/NAME/SPLIT.spacy")
    converting.add_argument("name", choices=[*CORPORA, "talk", "everyday"])
    converting.add_argument("--downloads", type=Path, default=DOWNLOADS, help="fetch's folder (%(default)s)")
    converting.add_argument(
        "--assets", type=Path, default="assets", help="holds talk/ and everyday/ (%(default)s)"
    )
    converting.add_argument("--to", type=Path, default=Path("corpus"), help="output folder (%(default)s)")
    converting.add_argument("--limit", type=_positive, metavar="N", help="at most N dialogues a file")
    converting.set_defaults(run=_convert)
    return parser


if __name__ == "__main__":
    main()
