"""Every word of a file is in a turn, or is reported as set aside."""

import csv
import io
import json
import re
from collections import Counter

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from spacy_posdar.errors import InputError
from spacy_posdar.formats import Report, stream

# Whatever a reader might take for something other than speech.
PIECES = [
    *["Ann:", "Bo:", "Note:", "Date:", "Interviewer:", "Mary Jones:", "Paris", "Tom Reyes", "Happy Birthday"],
    *[
        "is it open?",
        "Yes.",
        "no no",
        "café",
        "好",
        "Mm-hmm.",
        "system",
        "text",
        "Stop",
        "NOTE",
        "null",
        "Q.",
    ],
    *[
        "[MUSIC]",
        "(laughs)",
        "[the music teacher]",
        "[Name redacted]",
        "[James]",
        "(maybe)",
        ":(",
        "-",
        "#",
        ">>",
    ],
    *[
        "9:30",
        "(14:30)",
        "[00:04]",
        "00:01:02",
        "<Media omitted>",
        "Ann started transcription",
        "\n",
        "\n\n",
        "\t",
    ],
]
TEXTS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map(" ".join)
TALKS = st.lists(
    st.tuples(st.sampled_from(["Ann", "Bo Lee", "system", "user"]), TEXTS), min_size=1, max_size=8
)


def each(layout):
    return lambda talk: "".join(
        layout.format(who=who, text=text, n=n) for n, (who, text) in enumerate(talk, 1)
    )


def table(talk):
    file = io.StringIO()
    csv.writer(file).writerows([("sender", "message"), *talk])
    return file.getvalue()


WRITERS = {
    "unnamed.txt": each("{text}\n"),
    "named.txt": each("{who}: {text}\n"),
    "timed.txt": each("[00:0{n}] {who}: {text}\n"),
    "headings.txt": each("{who}  0:0{n}\n{text}\n\n"),
    "bold.md": each("**{who}:** {text}\n\n"),
    "whatsapp.txt": each("13/03/2025, 22:0{n} - {who}: {text}\n"),
    "zoom.txt": each("00:00:0{n}\t{who}:\t{text}\n"),
    "named.srt": each("{n}\n00:00:0{n},000 --> 00:00:09,000\n{who}: {text}\n\n"),
    "unnamed.srt": each("{n}\n00:00:0{n},000 --> 00:00:09,000\n{text}\n\n"),
    "a.csv": table,
    "chat.json": lambda talk: [{"role": who, "content": text} for who, text in talk],
    "segments.json": lambda talk: {"segments": [{"speaker_id": who, "text": text} for who, text in talk]},
    "slack.json": lambda talk: [
        {"type": "message", "ts": "1741000000", "user": who, "text": text} for who, text in talk
    ],
    "a.jsonl": lambda talk: "\n".join(json.dumps({"speaker": who, "text": text}) for who, text in talk),
}


def words(text):
    """Digits may become a turn's time."""
    return Counter(re.findall(r"[^\W\d_]+", text))


@pytest.mark.parametrize("name", WRITERS)
@settings(
    derandomize=True, max_examples=100, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
@given(talk=TALKS)
def test_every_word_is_spoken_or_reported(save, name, talk):
    report, turns = Report(), []
    try:
        for dialogue in stream(save(name, WRITERS[name](talk)), report=report, warn=[].append):
            turns += dialogue.turns
    except InputError as error:
        assert "no speech" in str(error)
    kept = words(" ".join([*(turn.text for turn in turns), *(text for _, text, _ in report.set_aside)]))
    lost = words(" ".join(text for _, text in talk)) - kept
    # A name is written many times and stands once in each turn.
    assert lost.keys() <= words(" ".join(turn.speaker or "" for turn in turns)).keys()
