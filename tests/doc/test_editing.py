"""The spans are the truth: what a user retokenizes, edits or deletes stays so, and is what gets saved."""

import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import TEXT, acts, confidences, links
from spacy.tokens import Doc, DocBin, Span, SpanGroup

from spacy_posdar import make_dialogue
from spacy_posdar.acts import act_records

WAYS = {
    "docbin": lambda doc: next(DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(doc.vocab)),
    "bytes": lambda doc: Doc(doc.vocab).from_bytes(doc.to_bytes()),
    "pickle": lambda doc: pickle.loads(pickle.dumps(doc)),
    "copy": Doc.copy,
    "json": lambda doc: Doc(doc.vocab).from_json(doc.to_json()),
    "from_docs": lambda doc: Doc.from_docs([doc]),
}


def merge(doc, start, end):
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[start:end])


def delete(doc, *numbers):
    # In spaCy 3.8, `del group[i]` removes the wrong span, and `del group[0]` corrupts memory.
    group = doc.spans["dialogue_acts"]
    kept = [act for number, act in enumerate(group) if number not in numbers]
    doc.spans["dialogue_acts"] = SpanGroup(doc, attrs=group.attrs, spans=kept)


def split(doc, number):
    token = doc[number]
    with doc.retokenize() as retokenizer:
        retokenizer.split(token, [token.text[0], token.text[1:]], heads=[(token, 0), (token, 0)])


@pytest.mark.parametrize("before", WAYS)
@pytest.mark.parametrize("after", WAYS)
def test_saving_before_and_after_retokenizing(nlp, before, after):
    tagged = nlp(TEXT)
    doc = WAYS[before](tagged)
    merge(doc, 3, 7)
    saved = WAYS[after](doc)
    assert (acts(saved), links(saved)) == (acts(tagged), links(tagged))
    assert links(saved)
    if not {before, after} & {"json", "from_docs"}:
        assert confidences(saved) == confidences(tagged)


def test_merged_entities_come_back_from_other_processes(nlp, tagging):
    merging = tagging()
    merging.add_pipe("entity_ruler").add_patterns([{"label": "DATE", "pattern": "last year"}])
    merging.add_pipe("merge_entities")
    for doc in merging.pipe([TEXT] * 2, n_process=2, batch_size=1):
        assert "last year" in [token.text for token in doc]
        assert acts(doc) == acts(nlp(TEXT))


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.tuples(st.booleans(), st.integers(0, 99), st.integers(0, 99)), max_size=5))
def test_any_merges_and_splits_inside_acts_move_none(nlp, changes):
    doc = nlp(make_dialogue(nlp, [line.split(": ") for line in TEXT.splitlines()]))
    expected = acts(doc), confidences(doc), links(doc)
    for merging, act_number, place in changes:
        act = doc._.dialogue_acts[act_number % len(expected[0])]
        token = act[place % len(act)]
        if merging and token.i + 1 < act.end:
            merge(doc, token.i, token.i + 2)
        elif len(token) > 1 and " " not in token.text:
            split(doc, token.i)
    assert (acts(doc), confidences(doc), links(doc)) == expected


def test_a_token_merged_across_two_acts_goes_to_the_first(nlp):
    doc = nlp(TEXT)
    border = doc._.dialogue_acts[2].start
    merge(doc, border - 1, border + 1)
    assert [act.text for act in doc._.dialogue_acts][1:3] == ["No. I", "moved out last year."]


@pytest.mark.parametrize("way", ["docbin", "pickle"])
def test_edits_stay(nlp, way):
    doc = nlp(TEXT)
    group, (question, answer, statement, _) = doc.spans["dialogue_acts"], doc._.dialogue_acts
    doubt = statement._.dialogue_act_scores["opinion"]
    group[2] = Span(doc, statement.start, statement.end, "opinion")
    delete(doc, 0, 3)
    doc.spans["dialogue_acts"].append(Span(doc, question.start, question.end, "my_label"))
    merge(doc, 3, 7)
    doc = WAYS[way](doc)
    assert acts(doc) == [
        ("Ann", "Do you live in town?", "my_label"),
        ("Bo", "No.", answer.label_),
        ("Bo", "I moved out last year.", "opinion"),
    ]
    assert confidences(doc)[::2] == [None, doubt]
    assert [record.confidence for record in act_records(doc)] == confidences(doc)
    assert [record.speaker for record in act_records(doc)] == ["Ann", "Bo", "Bo"]
    assert doc._.dialogue_acts[1]._.responds_to.label_ == "my_label"


def test_a_link_to_a_deleted_act_is_gone(nlp):
    doc = nlp(TEXT)
    delete(doc, 0)
    assert links(doc) == []


def test_a_users_other_groups_are_left_alone(nlp):
    doc = nlp(TEXT)
    doc.spans["mine"] = [doc[0:1]]
    mine = doc.spans["mine"]
    merge(doc, 3, 7)
    assert doc.spans["mine"] is mine
