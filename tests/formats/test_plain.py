import textwrap

import pytest

from spacy_posdar.formats import read

TALK = [("Ann Lee", "Is it open?"), ("Bo", "Yes, at 9:30."), ("Ann Lee", "Good.")]
TIMED = [
    "[00:0{n}] {who}: {text}\n",
    "[00:00:0{n}.000 --> 00:00:09.000]  {who}: {text}\n",
    "00:0{n} {who}: {text}\n",
    "(0:0{n}) - {who}: {text}\n",
    "00:00:0{n}\t{who}:\t{text}\n",
    "00:00:0{n} From {who} to Everyone:\n\t{text}\n",
    "{who} (00:0{n}): {text}\n",
    "{who} [00:00:0{n}]: {text}\n",
    "{who} 00:0{n}: {text}\n",
    "{who}: [00:0{n}] {text}\n",
    "{who} (00:0{n}):\n{text}\n\n",
    "{who}: (00:0{n})\n{text}\n\n",
    "{who}  0:0{n}  \n{text}\n\n",
    "{who}   0:0{n} {text}\n",
    "{who} 0:0{n}\n{text}\n",
    "{who} 0:0{n} {text}\n",
    "{who} - 00:0{n}\n\n{text}\n\n",
    "[{who}] 00:00:0{n}\n{text}\n\n",
    "0:0:{n}.0 --> 0:0:9.0\n{who}\n{text}\n",
    "00:00:0{n} {who}\n{text}\n",
    "{who}\n0:0{n}\n{text}\n",
    "00:00:0{n}\n\n{who}: {text}\n",
    "{n}.  {who} (0m {n}s): {text}\n",
    "[{n}.00s -> 9.00s] {who}: {text}\n",
    "{who}\t00:00:0{n}.000\t00:00:09.000\t{text}\n",
    "{who} 0 Minuten {n} Sekunden\n{text}\n",
    "### 00:00:0{n}\n\n**{who}:** {text}\n",
]
UNTIMED = [
    "{who}: {text}\n",
    "{who}:\n{text}\n",
    "{who}\n{text}\n\n",
    "**{who}**: {text}\n\n",
    "[{who}]: {text}\n",
]
UNTIMED += [
    "{who}\t{text}\n",
    "{n}\t{who}\t{text}\n",
    "0{n}  {who}: {text}\n",
    "[{who}] {text}\n",
    ">> {who}: {text}\n",
    "- {who}: {text}\r\n",
    "{who}:{text}\r",
]
TITLES = [
    "",
    "Weekly planning\n\n",
    "Datum: 04.06.2021\nOrt: Bremen\n\n",
    "Weekly Sync: March Planning\nDate: 3 March\n\n",
    "Title: Opening hours\nDate: 3 March 2024\n\n",
    "SUMMARY KEYWORDS\nhours, shop\n\nSPEAKERS\nAnn Lee, Bo\n\n",
]


@pytest.mark.parametrize("title", TITLES)
@pytest.mark.parametrize("layout", TIMED + UNTIMED)
def test_layouts(save, layout, title):
    body = "".join(layout.format(n=n, who=who, text=text) for n, (who, text) in enumerate(TALK, 1))
    [dialogue] = read(save("talk.txt", title + body + "\nTranscribed by https://otter.ai\n"))
    assert list(dialogue) == TALK
    assert [turn.time_of(0, 1)[0] for turn in dialogue.turns] == (
        [1, 2, 3] if layout in TIMED else [None] * 3
    )


def test_teams_export(said):
    title = "Sync-20240303-Meeting Recording\nMarch 3, 2024, 10:00AM\n32m 5s\n\nAnn started transcription\n\n"
    text = title + "Ann   0:03\nHello.\nReady?\n\nLee, Bo (Sales)   0:07\nYes.\n"
    assert said("a.txt", text) == [("Ann", "Hello. Ready?"), ("Lee, Bo (Sales)", "Yes.")]


def test_deposition(said):
    assert said("a.txt", "Q. Did you go?\nA. Yes.") == [("Q", "Did you go?"), ("A", "Yes.")]


def test_each_named_line_is_a_turn(said):
    assert said("a.txt", "A: so i went\nA: and then\nB: yeah\nA: left") == [
        ("A", "so i went"),
        ("A", "and then"),
        ("B", "yeah"),
        ("A", "left"),
    ]


@pytest.mark.parametrize(
    "lines",
    [
        ["Yeah", "I think so", "Okay", "We could go", "Yeah", "Or not", "Okay", "Fine by me"],
        ["When shall we meet", "Around 9:30", "9:30 works for me", "Tomorrow 10:15", "See you then"],
        ["Yes, you, name, text, all of it", "Okay"],
        ["Good Morning", "", "Here is the thing: it is shut (as I said).", "a[0] is [yeah] fine"],
    ],
)
def test_lines_without_names_are_kept_as_they_are(said, lines):
    assert said("a.txt", "\n".join(lines)) == [(None, line) for line in lines if line]


def test_a_time_that_is_said_is_kept(said):
    talk = [("Ann", "When?"), ("Bo", "9:30"), ("Ann", "10:15 suits me better."), ("Bo", "Fine.")]
    assert said("a.txt", "".join(f"{who}: {text}\n" for who, text in talk)) == talk


@pytest.mark.parametrize(
    "opening", ["Thanks for coming.", "so that was 2019", "Hi everyone", "The shop on the corner\nis shut."]
)
def test_speech_above_the_first_name_is_kept(said, opening):
    assert said("a.txt", f"{opening}\n\nAnn: Hi.\nBo: Hi.")[0] == (None, opening.replace("\n", " "))


@pytest.mark.parametrize("name", ["Ann", None])
def test_wrapped_paragraphs_are_rejoined(said, name):
    text = (
        "We went down to the harbour before it was light and waited there for the boats to come back in " * 2
    )
    wrapped = textwrap.fill(f"{name}: {text}" if name else text, 60)
    assert said("a.txt", f"{wrapped}\n\nThen we left.") == [(name, text.strip()), (name, "Then we left.")]


def test_noises_go_and_asides_stay(said):
    assert said(
        "a.txt", "Ann: Well (laughs) it is [inaudible 00:12] fine (I like music).\n[MUSIC]\nBo: OK."
    ) == [
        ("Ann", "Well it is fine (I like music)."),
        ("Bo", "OK."),
    ]


def test_under_headings_a_colon_is_speech(said):
    text = "Ann  0:01\nStatus: late.\n\nBo  0:04\nGroceries: milk.\n"
    assert said("a.txt", text) == [("Ann", "Status: late."), ("Bo", "Groceries: milk.")]


def test_timed_lines_without_names_are_cues(said):
    text = "[00:00.000 --> 00:02.000]  Is the shop\n[00:02.000 --> 00:03.000]  open?\n[00:03.000] No."
    assert said("a.txt", text) == [(None, "Is the shop open?"), (None, "No.")]


@pytest.mark.parametrize(
    "layout", ["\u200e[3/4/24, 10:15:01\u202fPM] {}: {}\n", "0:00:01.000,0:00:02.000\n{}: {}\n\n"]
)
def test_phone_and_sbv_times_are_not_speech(said, layout):
    assert said("a.txt", "".join(layout.format(*turn) for turn in TALK)) == TALK


@pytest.mark.parametrize(
    "first",
    [
        *[
            "Interviewer: Tell me about the farm",
            "Subject: Headache since Monday",
            "Presenter: Welcome Everyone",
        ],
        *["Narrator: Once upon a time", "Mary Jones: Happy Birthday Ann"],
    ],
)
def test_a_first_turn_is_no_header(said, first):
    assert said("a.txt", f"{first}\n\nAnn: Hi.\nBo: Hi.", warn=[].append)[0] == tuple(first.split(": "))


def test_a_header_with_sentences_is_set_aside_with_a_warning(said):
    header = (
        "Lightly edited.\nInterviewer: Ann Lee\nAbstract: Bo's life.\nDate: 3 March\nCollection: Potters\n\n"
    )
    with pytest.warns(UserWarning, match="lines 1 to 5: set aside"):
        assert said("a.txt", header + "Interviewer: Open?\nBo: Yes.") == [
            ("Interviewer", "Open?"),
            ("Bo", "Yes."),
        ]


@pytest.mark.parametrize(
    "answers",
    [
        ["Paris", "London", "Paris", "London"],
        ["9:30", "12:30", "17:00", "18:00"],
        ["9:30 at the latest.", "17:00 on weekdays."],
        ["About 5 minutes", "Maybe 10 minutes"],
        ["Monday 9:30", "Friday 10:15"],
        ["Yes 9:30 is fine", "Sundays 10:15 only", "Mondays 11:00 too"],
    ],
)
@pytest.mark.parametrize("opening", [[], ["And you?"]])
def test_answers_are_neither_names_nor_times(said, opening, answers):
    lines = [*opening, *(line for answer in answers for line in (answer, "And then?"))]
    assert said("a.txt", "\n".join(lines)) == [(None, line) for line in lines]


@pytest.mark.parametrize(
    "text",
    [
        "[23:58] Ann: Open?\n[00:03] Bo: Yes.",
        "Ann  11:58 AM\nOpen?\n\nBo  12:03 PM\nYes.",
        "3 March 2025 23:58 Ann: Open?\n4 March 2025 00:03 Bo: Yes.",
        "[Mar 3, 2025 11:58 AM] Ann: Open?\n[Mar 3, 2025 12:03 PM] Bo: Yes.",
        "Ann — Today at 11:58 AM\nOpen?\nBo — Today at 12:03 PM\nYes.",
        "Ann, [13.03.2025 23:58]\nOpen?\n\nBo, [14.03.2025 00:03]\n[In reply to Ann]\nYes.",
        "Ann (12:58 p.m.): Open?\nBo (1:03 p.m.): Yes.",
        "2025-03-03 23:58:00 Ann: Open?\n2025-03-04 00:03:00 Bo: Yes.",
    ],
)
def test_times_of_day(save, text):
    asks, answers = read(save("a.txt", text))[0].turns
    assert (asks.speaker, answers.text, answers.start - asks.start) == ("Ann", "Yes.", 300)


def test_what_may_be_a_time_of_day_is_named(said):
    with pytest.warns(UserWarning, match="14:05 is read as minutes and seconds"):
        said("a.txt", "[14:05] Ann: Open?\n[14:35] Bo: Yes.")


def test_a_time_that_heads_a_paragraph_is_no_speech(said):
    assert said("a.txt", "Ann   0:03\nHi.\n\n   0:40\nUh.\n\nBo   0:42\nYes.") == [
        ("Ann", "Hi. Uh."),
        ("Bo", "Yes."),
    ]


def test_nobody(said):
    assert said("a.txt", "Ann: Hi.\n(nobody): Hm.\nAnn: Bye.")[1] == (None, "Hm.")


@pytest.mark.parametrize(
    ("title", "gap"),
    [
        ("Weekly Sync: March Planning", "\n"),
        *(("Episode 12: The lost parcel", gap) for gap in ("\n", "\n\n")),
    ],
)
def test_a_title_with_a_colon_is_set_aside_unless_it_is_a_listed_speaker(said, title, gap):
    text = f"{title}\n\n" + gap.join(f"{who}: {text}" for who, text in TALK * 2)
    with pytest.warns(UserWarning, match="set aside as a title"):
        assert said("a.txt", text) == TALK * 2
    first = tuple(title.split(": "))
    assert said("a.txt", text, speakers=[first[0], "Ann Lee", "Bo"]) == [first, *TALK * 2]


@pytest.mark.parametrize("opening", ["Anna: Hallo\nBen: Morgen", "Cy: Zimmer 12\nAnn Lee: Danke"])
def test_a_paragraph_of_short_turns_is_no_header(said, opening):
    turns = said("a.txt", f"{opening}\n\nAnn Lee: Open?\nBo: Yes.\nAnn Lee: Good.", warn=[].append)
    assert [": ".join(turn) for turn in turns[:2]] == opening.split("\n")


@pytest.mark.parametrize(
    ("text", "last"),
    [
        ("[2025-03-14 10:00:00] Ann: Open?\n[2025-03-14 10:00:05] Far?", ("Ann", "Far?")),
        ("Bo  0:01\nan automated transcription\n\nI fix the transcript\n", ("Bo", "I fix the transcript")),
        ("[00:01.000 --> 00:02.000]  (speaker 0) Hi.\n[00:02.000] (speaker 1) Yes.", ("speaker 1", "Yes.")),
    ],
)
def test_what_only_resembles_an_export_keeps_its_words(said, text, last):
    who, speech = said("a.txt", text)[-1]
    assert (who, speech[-len(last[1]) :]) == last


@pytest.mark.parametrize(
    "text",
    [
        "Eva Lund: Happy New Year\n\nSam: Thanks!\n\nKim: Tea?\n\nSam: Yes.\n\nKim: Good.",
        "Interviewee: Born in Ohio, 1950.\nDoctor: Where?\nNurse: Akron.",
        "Ann: When?\nBo: [14:30]\nAnn: Sure?\nBo: Yes.",
        "10:15 works for me.\n11:00 is better.\nFine.",
    ],
)
def test_speech_that_looks_like_a_title_or_a_time_is_kept(said, text):
    turns = said("a.txt", text, warn=[].append)
    assert [": ".join(filter(None, turn)) for turn in turns] == [*filter(None, text.split("\n"))]


@pytest.mark.parametrize(
    "between",
    ["**Coffee break:** \\[10:30\\]", "## Hours\n\nChair: Ann Lee (AL)", "## Hours\n\nLead: Bo Kim"],
)
def test_a_marker_or_a_chair_between_turns_is_no_speech(said, between):
    text = f"AL: Open?\n\nBK: Yes.\n\n{between}\n\nAL: Open?\n\nBK: Yes."
    assert said("a.md", text) == [("AL", "Open?"), ("BK", "Yes.")] * 2


def test_a_log_runs_from_the_morning_past_midnight(save):
    [dialogue] = read(save("a.txt", "[09:00] Ann: Ready?\n[23:59] Bo: Yes.\n[00:05] Ann: Good."))
    assert [turn.start / 60 for turn in dialogue.turns] == [540, 1439, 1445]


def test_a_dated_first_line_makes_no_chat_export(said):
    turns = said("a.txt", "12/06/2024 10:00 - Meeting: Budget\nAnn: Open?\nBo: Yes.", warn=[].append)
    assert turns[-2:] == [("Ann", "Open?"), ("Bo", "Yes.")]
