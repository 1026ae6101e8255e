import json

import pytest

from spacy_posdar.corpora.excerpts import read_excerpts, write_excerpts
from spacy_posdar.errors import InputError

ASK = {"speaker": "S1", "turn": 0, "text": "Café\u2028open?", "label": "yes_no_question", "responds_to": None}
REPLY = {"speaker": "S2", "turn": 1, "text": "Yes.", "label": "yes_answer", "responds_to": 0}


def line(*utterances, **keys):
    excerpt = {"source": "calls", "dialogue": "a/1", "opens": True, "utterances": utterances}
    return json.dumps(excerpt | keys, ensure_ascii=False)


def test_excerpts_are_read_as_acts_and_written_as_they_were(tmp_path):
    (tmp_path / "in.jsonl").write_text(f"{line(ASK, REPLY)}\n\n", encoding="utf-8-sig", newline="\r\n")
    (excerpt,) = read_excerpts(tmp_path / "in.jsonl")
    assert (excerpt.id, excerpt.fields) == ("calls/a/1", {"source": "calls", "opens": True})
    assert [(act.turn, act.label, act.responds_to) for act in excerpt.utterances] == [
        (0, "yes_no_question", None),
        (1, "yes_answer", 0),
    ]
    write_excerpts([excerpt], tmp_path / "out.jsonl")
    assert (tmp_path / "out.jsonl").read_text(encoding="utf-8") == f"{line(ASK, REPLY)}\n"


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ('{"source": ', "Invalid JSON"),
        ("[]", "object"),
        (line(), "utterances: .*at least 1"),
        (line(ASK, source=None), "source: "),
        (line(ASK, {"text": "Yes."}), r"utterances\.1\.label: .*required"),
        (line(ASK | {"text": " "}), r"utterances\.0\.text: "),
        (line(ASK, REPLY | {"turn": "next"}), r"utterances\.1\.turn: "),
        (line(ASK, REPLY | {"responds_to": 1}), "1 is not the index of an earlier"),
        (line(ASK, REPLY | {"responds_to": -1}), "-1 is not the index of an earlier"),
    ],
)
def test_a_bad_line_is_named_with_its_cause(tmp_path, bad, cause):
    (tmp_path / "in.jsonl").write_text(f"{line(ASK)}\n{bad}\n", encoding="utf-8")
    with pytest.raises(InputError, match=rf"in\.jsonl, line 2: .*{cause}"):
        read_excerpts(tmp_path / "in.jsonl")
