import pytest

from spacy_posdar.errors import InputError
from spacy_posdar.formats import Utterance, read


def vtt(*payloads):
    return "WEBVTT\n\n" + "".join(
        f"00:{n:02}.000 --> 00:{n + 1:02}.000\n{text}\n\n" for n, text in enumerate(payloads)
    )


@pytest.mark.parametrize(
    ("payloads", "expected"),
    [
        (["Ann: Is the", "shop open?", "bo: No."], [("Ann", "Is the shop open?"), ("bo", "No.")]),
        (["Is the", "shop open?", "No."], [(None, "Is the shop open?"), (None, "No.")]),
        (["Ask Mr.", "Lee."], [(None, "Ask Mr. Lee.")]),
        (["- is it\n- no", "-5 degrees"], [(None, "is it"), (None, "no -5 degrees")]),
        (["&gt;&gt; ANN: ready &gt;&gt; yes", ">> BO: go"], [("ANN", "ready"), (None, "yes"), ("BO", "go")]),
        (
            ["<v.loud Ann>Hi.</v> <v Bo>A &amp; B.</v>", "Wait."],
            [("Ann", "Hi."), ("Bo", "A & B."), (None, "Wait.")],
        ),
        (["<v Ann>Hi.", "Plan: none."], [("Ann", "Hi. Plan: none.")]),
        (["[SPEAKER_00]: Hi.", "[Speaker 2] Yes."], [("SPEAKER_00", "Hi."), ("Speaker 2", "Yes.")]),
        (["[door slams]", "{\\an8}<i>If x < 3 and y > 2</i>", "(SIGHS)"], [(None, "If x < 3 and y > 2")]),
        (["there are two", "reasons: time", "a --> b"], [(None, "there are two reasons: time a --> b")]),
        (["No.", "No.", "No."], [(None, "No.")] * 3),
        (["one\n\ntwo", "42\n\nNOTE not said\n", "7"], [(None, "one two 42 7")]),
        (["a", "a\nno", "no\nno", "no\nb"], [(None, "a no no b")]),
        (["<u>Is</u> it?", "Is <u>it?</u>"], [(None, "Is it?")]),
        (
            ["A: Did you", "B: Mm-hmm.", "C: Yeah.", "A: pay?"],
            [("A", "Did you pay?"), ("B", "Mm-hmm."), ("C", "Yeah.")],
        ),
        (["A: Paid?", "B: Yeah.", "A: Good."], [("A", "Paid?"), ("B", "Yeah."), ("A", "Good.")]),
        (["A: paid", "B: yes", "A: good"], [("A", "paid"), ("B", "yes"), ("A", "good")]),
    ],
)
def test_cues_become_turns(said, payloads, expected):
    assert said("a.vtt", vtt(*payloads)) == expected


@pytest.mark.parametrize("gap", ["\n\n", "\n", "\n \n\n", "\r\n\r\n"])
def test_cue_numbers_are_not_speech(said, gap):
    cues = [
        "1\n00:00:01,000 --> 00:00:02,000\nIt is",
        "2\n0:00:02.5 --> 0:00:03.0",
        "3\n00:00:03,000 --> 00:00:04,000\n42",
    ]
    assert said("a.srt", gap.join(cues)) == [(None, "It is 42")]


def test_times_and_language_are_carried(save):
    [dialogue] = read(
        save("a.vtt", vtt("Ann: Hi. Is", "it on?").replace("WEBVTT", "WEBVTT\nLanguage: en-GB"))
    )
    assert dialogue.language == "en"
    assert dialogue.turns[0].time_of(0, 3) == (0, 0.5)
    assert dialogue.turns[0].time_of(4, 13) == (0.667, 2)
    assert dialogue.turns[0].time_of(0, 6) == (0, 1)


def test_times_that_are_not_known_are_not_made_up():
    assert Utterance(None, "Hi. Bye.").time_of(0, 3) == (None, None)
    assert Utterance(None, "Hi. Bye.", times=[(0, 4.0, None)]).time_of(0, 3) == (4.0, None)


def test_a_long_monologue_is_cut_between_cues(said):
    cue = "00:01.000 --> 00:02.000\n<v Ann>" + "word " * 2000 + "\n\n"
    turns = said("a.vtt", "WEBVTT\n\n" + cue * 120)
    assert sum(len(text.split()) for _, text in turns) == 240_000
    assert max(len(text) for _, text in turns) < 70_000


def test_broken_times_are_named(said):
    with pytest.raises(InputError, match=r"a\.vtt, line 6: a cue's times"):
        said("a.vtt", vtt("Hi.") + "00:0x.000 --> 00:03.000\nBye.\n")


@pytest.mark.parametrize(
    ("payloads", "expected"),
    [
        (["one<br/>two<BR>three\\N{b}four{/b}&lrm;"], [(None, "one two three four")]),
        (["<v Ann>so we</v>", "<v >hello</v>", "<v >all</v>"], [("Ann", "so we"), (None, "hello all")]),
        (["- Is it? - Yes - at ten."], [(None, "Is it?"), (None, "Yes - at ten.")]),
        (["- [Ann] Open?\n- [Bo] Yes.", "[Ann] Good."], [("Ann", "Open?"), ("Bo", "Yes."), ("Ann", "Good.")]),
        (["[Ann]\nOpen?", "[Bo]\nYes.", "(Ann) Good."], [("Ann", "Open?"), ("Bo", "Yes."), ("Ann", "Good.")]),
        (["[DOOR SLAMS]\nDown!", "[GUNSHOT]\nRun!"], [(None, "Down!"), (None, "Run!")]),
        (["I work at\n[company name]", "in town."], [(None, "I work at [company name] in town.")]),
        (["[Whispering] get", "[Softly] down"], [(None, "[Whispering] get [Softly] down")]),
        (["Speaker 1\nOpen?", "Speaker 2\nYes."], [("Speaker 1", "Open?"), ("Speaker 2", "Yes.")]),
        (["Is", "Is the", "Is the shop", "Is the shop open?"], [(None, "Is the shop open?")]),
    ],
)
def test_other_programs_captions(said, payloads, expected):
    assert said("a.vtt", vtt(*payloads)) == expected


def test_webex_names_speakers_in_identifiers(said):
    text = 'WEBVTT\n\n1 "Ann Lee" (12)\n00:01.000 --> 00:02.000\nHi.\n\n2 "Bo" (34)\n00:02.000 --> 00:03.000\nYes.\n'
    assert said("a.vtt", text) == [("Ann Lee", "Hi."), ("Bo", "Yes.")]


@pytest.mark.parametrize(
    "times",
    [
        "00:00:02:500 --> 00:00:03:000",
        "00: 00: 02,500 -> 00: 00: 03,000",
        "00:00:02,500 —> 00:00:03,000",
        "00.00.02,500 --> 00.00.03,000",
    ],
)
def test_odd_times_are_not_speech(save, times):
    [dialogue] = read(save("a.srt", f"1\n-00:00:01,000 --> 00:00:02,000\nHi.\n\n2\n{times}\nBye.\n"))
    assert [(turn.text, turn.time_of(0, 4)) for turn in dialogue.turns] == [
        ("Hi.", (0, 2)),
        ("Bye.", (2.5, 3)),
    ]
