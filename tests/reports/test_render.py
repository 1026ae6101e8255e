import json
import re

import pytest
import spacy

from spacy_posdar.labels import explain
from spacy_posdar.reports import render


def data_of(page):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1])


def test_docs_become_a_page_that_can_be_saved(tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("dialogue_act_tagger")
    first, second = nlp.pipe(["Ann: Do you live in town?\nBo: No.", "Thank you."])
    render({"call": first, "note": second}, title="Week 12").save(tmp_path / "page.html")
    saved = (tmp_path / "page.html").read_text("utf-8")
    data = data_of(saved)
    call, note = data["dialogues"]
    assert "<title>Week 12</title>" in saved
    assert (call["id"], call["speakers"], note["speakers"]) == ("call", ["Ann", "Bo"], [None])
    assert [row[-1] for row in call["rows"]] == ["Do you live in town?", "No."]
    assert (
        data["labels"][call["rows"][0][1]]["definition"]
        == explain("yes_no_question", "conversation").definition
    )
    assert [dialogue["id"] for dialogue in data_of(render(first).html)["dialogues"]] == ["Dialogue 1"]


def test_an_untagged_doc_is_refused():
    with pytest.raises(ValueError, match="not tagged"):
        render(spacy.blank("en")("Hello."))
