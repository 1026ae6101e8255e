"""Switchboard in the order in which people spoke: an interrupted utterance resumes as a new one."""

import csv
import io
import re

from spacy_posdar.corpora import swda
from spacy_posdar.corpora.archive import Archive, Files
from spacy_posdar.records import Utterance

ARCHIVE = Archive(
    filename="swda-raw.zip",
    url="https://github.com/cgpotts/swda/raw/3baa1fe49ebfa0fdb340eb6f69ee770836901cd9/swda.zip",
    splits=swda.ARCHIVE.splits,
    pattern=r"sw_\d+_(\d+)\.utt\.csv",
    files_per_dialogue=1,
    sha256="7eb02e77ed80a14920c6ba89b223e32ffbf8125681d44a5e846cb2ceb7e0c76c",
)
CONTINUATION, NON_VERBAL = "+", "x"
# A clustered code such as `arp_nd` lists the tags that it stands for.
LABELS = {tag: label for code, label in swda.LABELS.items() for tag in code.split("_")} | {
    "qr": "yes_no_question",
    "fe": "appreciation",
    "fx": "opinion",
}
MARKUP = re.compile(
    r"""
      \*.*                # a transcriber's comment, to the end of the row
    | <+[^<>]*>+          # <laughter>, <<faint>>
    | \{[A-Z]\b           # the opening of {F uh, }
    | [][{}()+/\#]        # repairs, doubtful words, unit ends, overlap
    """,
    re.VERBOSE,
)
# A noise between a word and its punctuation leaves a gap: "home <laughter>."
GAP_BEFORE_PUNCTUATION = re.compile(r"(?<=\w)\s+(?=[,.?!](?:\s|$))")
# Words that break off ("t-,"), dashes, and punctuation that follows no word.
NOT_A_WORD = re.compile(r"\W+|.*-\W*")


def parse(files: Files) -> list[Utterance]:
    """One conversation, from its CSV file."""
    (data,) = files.values()
    utterances = []
    open_tag: dict[str, str] = {}
    for row in csv.DictReader(io.StringIO(data.decode())):
        speaker, tag = row["caller"], _main_tag(row["act_tag"])
        if tag != CONTINUATION:
            open_tag[speaker] = tag
        # The continuation of a non-verbal row has no label to carry, and goes with it.
        if open_tag[speaker] != NON_VERBAL and (text := _plain_text(row["text"])):
            utterances.append(Utterance(speaker, text, LABELS[open_tag[speaker]]))
    return utterances


def _main_tag(act_tag: str) -> str:
    """The first tag of a row, without the secondary marks that the 41 labels ignore."""
    tag = re.split("[,;]", act_tag)[0]
    if tag in LABELS:
        return tag
    return {"nn^e": "ng", "ny^e": "na"}.get(tag) or re.sub(r"(?<=.)[(^].*|[@*]", "", tag)


def _plain_text(marked_up: str) -> str:
    words = GAP_BEFORE_PUNCTUATION.sub("", MARKUP.sub("", marked_up)).split()
    return " ".join(word for word in words if not NOT_A_WORD.fullmatch(word))
