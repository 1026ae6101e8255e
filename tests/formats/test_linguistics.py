import sys

import pytest

from spacy_posdar.errors import InputError
from spacy_posdar.formats import read

CHAT = (
    "@UTF8\n@Begin\n@Languages:\teng\n@Participants:\tCHI Target_Child, MOT Mother\n"
    "*MOT:\t&-um <I want> [//] do you want &=laughs\n\ta ball@c (.) now ? \x15100_2500\x15\n%spa:\t$YQ\n"
    "*CHI:\t0 [=! cries] .\n*CHI:\tno [/] no xxx +...\n@End\n"
)


def test_chat_gives_the_words_that_were_heard(save):
    [dialogue] = read(save("a.cha", CHAT))
    assert list(dialogue) == [("MOT", "um I want do you want a ball now?"), ("CHI", "no no.")]
    first = dialogue.turns[0]
    assert (first.start, first.end, first.fields, dialogue.language) == (0.1, 2.5, {"%spa": "$YQ"}, "en")


def test_a_line_that_is_not_chat_is_not_lost(said):
    assert said("a.cha", CHAT.replace("@End", "*MOT: kept ."))[-1] == ("MOT", "kept.")
    with pytest.raises(InputError, match="line 10"):
        said("a.cha", CHAT.replace("@End", "MOT:\tlost ."))


def test_elan_finds_the_words_below_reference_numbers(tmp_path):
    from pympi import Eaf

    eaf = Eaf()
    eaf.add_linguistic_type("child", "Symbolic_Association", False)
    for who, start, text in [("Bo", 2000, "It is."), ("Ann", 500, "Is it open?")]:
        eaf.add_tier(f"ref@{who}")
        eaf.add_annotation(f"ref@{who}", start, start + 1000, "001")
        for tier, value in (("tx", text), ("ft", "A translation.")):
            eaf.add_tier(f"{tier}@{who}", "child", f"ref@{who}")
            eaf.add_ref_annotation(f"{tier}@{who}", f"ref@{who}", start + 1, value)
    eaf.to_file(tmp_path / "a.eaf")
    turns = read(tmp_path / "a.eaf")[0].turns
    assert [(turn.speaker, turn.text, turn.start) for turn in turns] == [
        ("Ann", "Is it open?", 0.5),
        ("Bo", "It is.", 2),
    ]


def textgrid(tiers):
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", 0, 9, "<exists>", len(tiers)]
    for name, spans in tiers.items():
        lines += ['"IntervalTier"', f'"{name}"', 0, 9, len(spans)]
        lines += [value for start, text in spans for value in (start, start + 1, f'"{text}"')]
    return "".join(f"{line}\n" for line in lines)


def test_an_aligners_words_are_rejoined_and_its_phones_are_no_speech(said):
    tiers = {"Ann - words": [(0, "is"), (1, "it")], "Ann - phones": [(0, "IH1")], "Bo - words": [(3, "yes")]}
    assert said("a.TextGrid", textgrid(tiers).encode("utf-16")) == [("Ann", "is it"), ("Bo", "yes")]


def test_speakers_choose_tiers(said):
    tiers = {"Ann": [(0, "Is it open?")], "Topic": [(0, "opening hours")]}
    assert said("a.TextGrid", textgrid(tiers), speakers=["Ann"]) == [("Ann", "Is it open?")]


@pytest.mark.parametrize("name", ["a.eaf", "a.TextGrid"])
def test_a_damaged_file(said, name):
    with pytest.raises(InputError, match=f"{name}: not .* or a damaged file"):
        said(name, "Hi.")


def test_the_error_names_the_extra(said, monkeypatch):
    monkeypatch.setitem(sys.modules, "pylangacq", None)
    with pytest.raises(InputError, match=r"spacy-posdar\[linguistics\]"):
        said("a.cha", CHAT)
