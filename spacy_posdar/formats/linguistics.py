"""CHAT, ELAN and Praat's TextGrid. A library reads each; this says only what is speech."""

import re
from collections.abc import Iterator
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

from ..records import Dialogue, Utterance
from .cues import Cue, interleave, join_cues
from .languages import language_code
from .noises import drop_noises
from .source import Source
from .values import one_line

_CHAT_CODE = re.compile(r"&=\S+|\b(?:xxx|yyy|www)\b|\+\S*(?=[.?!])|[‡„]")
_TRANSCRIPTION = re.compile(
    r"(?:^|[\W_])(?:tx|text|orth?o?|utt(?:erance)?s?|transcript\w*|words?|speech|default|silences)(?![^\W_])",
    re.I,
)
_ANALYSIS = re.compile(
    r"(?:^|[\W_])(?:ref|phone(?:me|tic)?|syllable|tone|note|comment|transl\w*|gloss\w*|gesture|gaze|noise|event)"
    r"s?(?![^\W_])",
    re.I,
)


def read_chat(source: Source) -> Iterator[Dialogue]:
    text = source.text()
    if stray := re.search(r"^(?![@*%]| *\t| +\S|\s*$)", text, re.M):  # The library would pass over it.
        above = text.count("\n", 0, stray.start())
        raise source.error("a line of CHAT opens with *, %, @ or a tab", f"line {above + 1}")
    with source.parsing("CHAT"):
        from pylangacq import CHAT

        chat = CHAT.from_strs([text], parallel=False, strict=False, mor_tier=None, gra_tier=None)
    turns = []
    for number, line in enumerate(chat.utterances(), 1):
        if line.participant and line.tiers:
            said = re.sub(r" (?=[.,?!])", "", one_line(_CHAT_CODE.sub("", line.audible or "")))
            if not any(map(str.isalnum, said)):
                source.set_aside(f"utterance {number}", line.tiers[line.participant], "no words")
                continue
            times = [(0, line.time_marks[0] / 1000, line.time_marks[1] / 1000)] if line.time_marks else []
            fields = {tier: value for tier, value in line.tiers.items() if tier != line.participant}
            turns.append(Utterance(line.participant, said, times=[*times], fields=fields))
    yield Dialogue(source.stem, turns, language_code(next(iter(chat.languages()), None)))


def read_elan(source: Source) -> Iterator[Dialogue]:
    with source.parsing("ELAN"):
        from pympi import Eaf

        # pympi insists on a schema's address, which is optional.
        tree = ElementTree.parse(source.path)
        tree.getroot().set("{http://www.w3.org/2001/XMLSchema-instance}noNamespaceSchemaLocation", "")
        with TemporaryDirectory() as folder:
            tree.write(copy := f"{folder}/copy.eaf")
            eaf = Eaf(copy, suppress_version_warning=True)
        tiers = {}
        for name in eaf.get_tier_names():
            about = eaf.get_parameters_for_tier(name)
            parent, speaker = about.get("PARENT_REF"), about.get("PARTICIPANT") or name.rpartition("@")[2]
            spans = [
                (speaker, text, start and start / 1000, end and end / 1000)
                for start, end, text, *_ in eaf.get_annotation_data_for_tier(name)
            ]
            # The words may hang from a tier of reference numbers.
            tiers[name] = spans, not parent or bool(_ANALYSIS.search(parent) and _TRANSCRIPTION.search(name))
    yield _dialogue(source, tiers)


def read_textgrid(source: Source) -> Iterator[Dialogue]:
    with source.parsing("TextGrid"):
        from praatio.textgrid import openTextgrid

        grid = openTextgrid(str(source.path), False, "silence", "rename")
    tiers = {}
    for tier in grid.tiers:
        speaker = _TRANSCRIPTION.sub("", tier.name).strip(" -_") or None
        spans = [(speaker, entry.label, entry[0], entry[-2]) for entry in tier.entries]
        tiers[tier.name] = spans, tier.tierType == "IntervalTier"
    yield _dialogue(source, tiers)


def _dialogue(source: Source, tiers: dict[str, tuple[list[Cue], bool]]) -> Dialogue:
    """Of each tier's annotations, and whether it may hold speech. A speaker has one tier of speech."""
    chosen: dict[str | None, str] = {}
    for name in sorted(tiers, key=lambda name: not _TRANSCRIPTION.search(name) or "word" in name.lower()):
        spans, fits = tiers[name]
        fits = fits and not _ANALYSIS.search(name)
        if spans and source.speakers:
            fits = name in source.speakers or (fits and spans[0][0] in source.speakers)
        if spans and not (fits and chosen.setdefault(spans[0][0], name) == name):
            source.set_aside(f"tier {name!r}", " ".join(span[1] for span in spans), "not taken for speech")
            if tiers[name][1] and not source.speakers and not _ANALYSIS.search(name):
                source.doubt("tier", "not read; list the tiers to read with --speakers", f"tier {name!r}")
    source.report.fields["tiers"] = ", ".join(chosen.values())
    channels = [
        [(who, said, start, end) for who, text, start, end in sorted(tiers[name][0], key=lambda span: span[2] or 0)
         if (said := drop_noises(source, f"tier {name!r}", one_line(text)))]
        for name in chosen.values()
    ]  # fmt: skip
    cues = [*interleave(channels)]
    if all(" " not in cue[1] for cue in cues):  # a forced aligner's words
        return Dialogue(source.stem, join_cues(cues))
    cues.sort(key=lambda cue: cue[2] or 0)
    turns = [Utterance(who, text, times=[(0, start, end)]) for who, text, start, end in cues]
    return Dialogue(source.stem, turns)
