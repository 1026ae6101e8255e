import pytest

from spacy_posdar.doc.speakers import split_speakers


@pytest.mark.parametrize(
    "name",
    [
        *[
            "Ann",
            "ann",
            "A",
            "ANN LEE",
            "ann lee",
            "ann Lee",
            "Dr. Ann Lee",
            "Ann van der Berg",
            "ann de lee",
        ],
        *[
            "Speaker 1",
            "speaker_00",
            "speaker i",
            "Ann (she/her)",
            "Chair, Finance",
            "Will Lee",
            "Élodie",
            "李明",
        ],
        *["Ann's iPhone", "Support agent", "ann.lee@example.org", "+1 555 0100", "Ann | Sales", "O'Neil"],
    ],
)
def test_a_name_is_found_even_once(name):
    lines = ["Bo: Hello.", f"{name}: Good morning."]
    assert split_speakers(lines) == [("Bo", 4), (name, len(name) + 2)]


@pytest.mark.parametrize(
    "line",
    [
        *[
            "Here is the thing: we open late.",
            "at 9:30",
            "We open at 9:30: be there.",
            "HERE IS THE THING: NO",
        ],
        *[
            "See https://example.org",
            "Note: bring a coat.",
            "the reason is simple: money",
            "Really? Look: no.",
        ],
        *["two things: milk and eggs", "one more thing: thanks", "The ratio is 3:1", ""],
    ],
)
def test_a_colon_in_speech_is_no_name(line):
    assert split_speakers(["Bo: Hello.", line])[1] == (None, 0)


def test_a_wrapped_line_may_begin_just_before_a_colon():
    assert split_speakers(["Bo: There are two", "reasons: time and money."]) == [("Bo", 4), (None, 0)]


def test_a_lower_case_name_is_found_after_unpunctuated_speech():
    assert [name for name, _ in split_speakers(["Bo: hello there", "ann: hi"])] == ["Bo", "ann"]


@pytest.mark.parametrize(
    "opening",
    [
        *["[00:04] Ann: ", "00:04 Ann: ", "(1:00:04) - Ann: ", "[11:58 a.m.] Ann: ", "Ann (00:04): "],
        *["Ann [00:00:04.250]: ", "Ann: [00:04] ", "**Ann:** ", "[Ann]: ", ">> Ann: ", "Ann："],
    ],
)
def test_times_and_marks_beside_a_name_are_not_speech(opening):
    assert split_speakers([f"{opening}At 9:30: yes.\n"]) == [("Ann", len(opening))]


def test_listed_speakers_are_the_only_ones():
    lines = ["ANN: Take these.", "Aspirin: Twice a day.", "note: OK.", "(nobody): Hm."]
    assert [name for name, _ in split_speakers(lines, ["Ann", "Note"])] == ["ANN", None, "note", "(nobody)"]
