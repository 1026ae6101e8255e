"""The ICSI meetings (MRDA), with three label sets from coarse to fine."""

from spacy_posdar.corpora.archive import Archive, Files, split_ids
from spacy_posdar.records import Utterance

ARCHIVE = Archive(
    filename="mrda.zip",
    url="https://github.com/NathanDuran/MRDA-Corpus/archive/58006b32d4e36ca518e365899924cd56035466a2.zip",
    splits=split_ids("mrda"),
    pattern=r"(\w+)\.txt",
    files_per_dialogue=1,
    sha256="8b723e4bc8ae85bedad10ee71b3adc913ac8aaf2cefdc91914cd30b637660087",
)
BASIC = {"S": "statement", "Q": "question", "B": "backchannel", "F": "floor_mechanism", "D": "disruption"}
GENERAL = {
    "s": "statement",
    "b": "backchannel",
    "fg": "floor_grabber",
    "fh": "floor_holder",
    "h": "hold",
    "qy": "yes_no_question",
    "qw": "wh_question",
    "qr": "or_question",
    "qrr": "or_clause",
    "qo": "open_question",
    "qh": "rhetorical_question",
    "%": "uninterpretable",
}
FULL = GENERAL | {
    "2": "completion",
    "aa": "agreement",
    "aap": "partial_agreement",
    "am": "maybe",
    "ar": "rejection",
    "arp": "partial_rejection",
    "ba": "appreciation",
    "bc": "correction",
    "bd": "downplayer",
    "bh": "backchannel_question",
    "bk": "response_acknowledgement",
    "br": "non_understanding",
    "bs": "summary",
    "bsc": "self_correction",
    "bu": "understanding_check",
    "by": "sympathy",
    "cc": "commitment",
    "co": "directive",
    "cs": "suggestion",
    "d": "declarative_question",
    "df": "explanation",
    "e": "elaboration",
    "f": "follow_me",
    "fa": "apology",
    "fe": "exclamation",
    "ft": "thanks",
    "fw": "welcome",
    "g": "tag_question",
    "j": "joke",
    "m": "repetition",
    "na": "affirmative_answer",
    "nd": "dispreferred_answer",
    "ng": "negative_answer",
    "no": "other_answer",
    "r": "self_repetition",
    "rt": "rising_tone",
    "t": "about_task",
    "t1": "self_talk",
    "t3": "third_party_talk",
    "tc": "topic_change",
}
# In the order of the files' columns.
LABEL_SETS = {"basic": BASIC, "general": GENERAL, "full": FULL}


def parse(files: Files, label_set: str) -> list[Utterance]:
    """One meeting, from lines of `speaker|text|basic|general|full`."""
    (data,) = files.values()
    labels, column = LABEL_SETS[label_set], list(LABEL_SETS).index(label_set)
    rows = (line.split("|") for line in data.decode().splitlines())
    return [
        Utterance(speaker, " ".join(text.split()), labels[codes[column]]) for speaker, text, *codes in rows
    ]
