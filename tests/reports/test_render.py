import json
import re

import pytest
import spacy

from spacy_posdar.doc.gold import make_gold_doc
from spacy_posdar.labels import explain
from spacy_posdar.reports import render


def data_of(page):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1])


def test_docs_become_a_page_that_can_be_saved(tmp_path):
    nlp = spacy.blank("en")
    first = make_gold_doc(nlp, [("A", "Do you live in town?", "yes_no_question"), ("B", "No.", "no_answer")])
    second = make_gold_doc(nlp, [(None, "Thank you.", "thanks")])
    render({"call": first, "note": second}, title="Week 12").save(tmp_path / "page.html")
    saved = (tmp_path / "page.html").read_text("utf-8")
    data = data_of(saved)
    call, note = data["dialogues"]
    assert "<title>Week 12</title>" in saved
    assert (call["id"], call["speakers"], note["speakers"]) == ("call", ["A", "B"], [None])
    assert [row[-1] for row in call["rows"]] == ["Do you live in town?", "No."]
    definitions = {label["name"]: label["definition"] for label in data["labels"]}
    assert definitions["yes_no_question"] == explain("yes_no_question").definition
    assert [dialogue["id"] for dialogue in data_of(render(first).html)["dialogues"]] == ["Dialogue 1"]


def test_an_untagged_doc_is_refused():
    with pytest.raises(ValueError, match="not tagged"):
        render(spacy.blank("en")("Hello."))
