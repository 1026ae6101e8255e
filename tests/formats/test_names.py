import pytest

TALK = ["Anna: Take these.", "Boris: All of them.", "Anna: That is all.", "Boris: Good."]


def as_text(lines):
    return "a.txt", "\n".join(lines)


def as_captions(lines):
    return "a.srt", "".join(
        f"{n}\n00:00:{n:02},000 --> 00:00:59,000\n{x}\n\n" for n, x in enumerate(lines, 1)
    )


def speaker_of(words, turns):
    [speaker] = [who for who, text in turns if words in text]
    return speaker


@pytest.mark.parametrize("write", [as_text, as_captions])
@pytest.mark.parametrize(
    ("lines", "speaker"),
    [
        ([TALK[0], "Note: With food.", *TALK[1:], "Note: Not at night.", "Note: Ever."], "Anna"),
        ([TALK[0], "Agenda: The budget.", *TALK[1:]], "Anna"),
        ([TALK[0], "Action Items: None.", *TALK[1:]], "Anna"),
        ([TALK[0], "Step 1: Open it.", *TALK[1:]], "Anna"),
    ],
)
def test_a_topic_stays_in_the_speech(said, write, lines, speaker):
    assert speaker_of(lines[1], said(*write(lines))) == speaker


@pytest.mark.parametrize("layout", ["[00:01] {}: {}\n", "{}  0:01\n{}\n\n"])
def test_a_topic_lacks_the_layout_of_speakers(said, layout):
    first, *rest = (layout.format(*line.split(": ")) for line in TALK)
    text = first.rstrip() + "\nAspirin: Twice a day.\n\n" + "".join(rest)
    assert speaker_of("Aspirin: Twice a day.", said("a.txt", text)) == "Anna"


@pytest.mark.parametrize("write", [as_text, as_captions])
@pytest.mark.parametrize(
    "lines",
    [
        [*TALK, "Maria: The van is here."],
        [*TALK, "Maria: yeah, twice"],
        [*TALK, "Maria Lopez: downstairs"],
        [*TALK, "Nurse: twice a day"],
        [*TALK, "First Officer: Ready."],
        [*TALK, "Anna: Where is it?", "Maria: downstairs"],
        ["Anna: Over to you, Maria.", *TALK, "Maria: nothing new"],
        [*(line.replace(line.split(": ")[1], "more of it") for line in TALK), "Maria: downstairs"],
        ["Hello.", "Right.", "So.", "Maria: I joined late."],
        ["First: Hello.", "Second: Hi.", "First: Well.", "Second: Bye."],
    ],
)
def test_a_rare_speaker_is_kept(said, write, lines):
    assert said(*write(lines), warn=[].append)[-1] == tuple(lines[-1].split(": "))


@pytest.mark.parametrize("write", [as_text, as_captions])
@pytest.mark.parametrize(
    ("lines", "speakers"),
    [
        ([TALK[0], "Aspirin: Twice a day.", *TALK[1:]], ["Anna", "boris"]),
        (["Doctor: Take these.", "Aspirin: Twice a day.", "Patient: OK."], ["Doctor", "Patient"]),
    ],
)
def test_a_doubt_is_named_and_a_list_of_speakers_settles_it(said, write, lines, speakers):
    doubts = []
    assert ("Aspirin", "Twice a day.") in said(*write(lines), warn=doubts.append)
    assert (
        speaker_of("Aspirin: Twice", said(*write(lines), speakers=speakers, warn=doubts.append))
        == speakers[0]
    )
    [doubt] = doubts
    assert "'Aspirin'" in doubt
    assert "--speakers" in doubt
