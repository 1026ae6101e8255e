"""AMI's scenario meetings, from NXT XML: each speaker has timed words, and acts that point at them."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, fromstring

from spacy_posdar.corpora.archive import Archive, Files, split_ids
from spacy_posdar.records import Utterance

ARCHIVE = Archive(
    filename="ami.zip",
    url="https://groups.inf.ed.ac.uk/ami/AMICorpusAnnotations/ami_public_manual_1.6.2.zip",
    splits=split_ids("ami"),
    pattern=r"(\w+)\.(?:[A-D]\.words|[A-D]\.dialog-act|adjacency-pairs)\.xml",
    files_per_dialogue=9,
    sha256="880e91158a4c507df883181f1ef28c32deba1bc6d31fef8e2e91631927bdc0ab",
)
LABELS = {
    "ami_da_1": "backchannel",
    "ami_da_2": "stall",
    "ami_da_3": "fragment",
    "ami_da_4": "inform",
    "ami_da_5": "elicit_inform",
    "ami_da_6": "suggest",
    "ami_da_7": "offer",
    "ami_da_8": "elicit_suggestion",
    "ami_da_9": "assess",
    "ami_da_11": "elicit_assessment",
    "ami_da_12": "comment_understanding",
    "ami_da_13": "elicit_understanding",
    "ami_da_14": "be_positive",
    "ami_da_15": "be_negative",
    "ami_da_16": "other",
}
NITE = "{http://nite.sourceforge.net/}"
_ID = re.compile(r"id\((.*?)\)")


def parse(files: Files) -> list[Utterance]:
    """One meeting: all speakers' acts, ordered by the time of their first word."""
    timed: list[tuple[float, str, Utterance]] = []
    pairs: list[Element] = []
    for name in sorted(files):
        if name.endswith(".dialog-act.xml"):
            timed += _timed_acts(name.split(".")[1], files[name], files[name.replace("dialog-act", "words")])
        elif name.endswith(".adjacency-pairs.xml"):
            pairs = list(fromstring(files[name]))
    acts = {id: act for _, id, act in sorted(timed, key=lambda act: act[0])}
    _link(acts, pairs)
    return list(acts.values())


def _link(acts: dict[str, Utterance], pairs: list[Element]) -> None:
    """A pair's target responds to its source, if that is another speaker's earlier act: the latest, if several."""
    position = {id: index for index, id in enumerate(acts)}
    for pair in pairs:
        ends = {pointer.get("role"): id for pointer in pair for id in _ID.findall(pointer.attrib["href"])}
        source, target = ends.get("source", ""), ends.get("target", "")
        if source in acts and target in acts:
            reply = acts[target]
            if position[source] < position[target] and acts[source].speaker != reply.speaker:
                reply.responds_to = max(position[source], reply.responds_to or 0)


def _timed_acts(speaker: str, acts_xml: bytes, words_xml: bytes) -> Iterator[tuple[float, str, Utterance]]:
    items = list(fromstring(words_xml))
    position = {item.attrib[f"{NITE}id"]: index for index, item in enumerate(items)}
    start = 0.0
    for act in fromstring(acts_xml):
        act_types, ends = _targets(act, "pointer"), _targets(act, "child")
        tokens = [item for item in items[position[ends[0]] : position[ends[-1]] + 1] if item.tag == "w"]
        # Punctuation before the first word belongs to a noise.
        while tokens and tokens[0].get("punc"):
            del tokens[0]
        if tokens and act_types:
            # A few words have no time; they stay behind the speaker's previous act.
            start = float(tokens[0].get("starttime", start))
            yield start, act.attrib[f"{NITE}id"], Utterance(speaker, _written(tokens), LABELS[act_types[0]])


def _targets(act: Element, link: str) -> list[str]:
    """The ids in a link such as `file.xml#id(first)..id(last)`."""
    return [id for child in act.iter(NITE + link) for id in _ID.findall(child.attrib["href"])]


def _written(tokens: list[Element]) -> str:
    """Ordinary writing: punctuation follows its word directly, and `T_V_` is `TV`."""
    text = "".join(("" if token.get("punc") else " ") + (token.text or "") for token in tokens)
    return text.replace("_", "").strip()
