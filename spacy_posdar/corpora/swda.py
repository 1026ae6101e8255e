"""Switchboard as the paper has it: continuations merged into the utterance that they continue."""

from spacy_posdar.corpora.archive import Archive, Files, split_ids
from spacy_posdar.labels import glossary
from spacy_posdar.records import Utterance

ARCHIVE = Archive(
    filename="swda.zip",
    url="https://github.com/NathanDuran/Switchboard-Corpus/archive/2aec5da98f15808d578c83328b871907b9d31f05.zip",
    splits=split_ids("swda"),
    pattern=r"(\d+)\.txt",
    files_per_dialogue=1,
    sha256="9558386cf0f7df32f847ea3e08f960312e4ebc984e9ecf4eb6ddf149badf9d4f",
)
LABELS = {entry.code: entry.label for entry in glossary("conversation")}


def parse(files: Files) -> list[Utterance]:
    """One conversation, from lines of `speaker|text|code`."""
    (data,) = files.values()
    rows = (line.split("|") for line in data.decode().splitlines())
    return [Utterance(speaker, " ".join(text.split()), LABELS[code]) for speaker, text, code in rows]
