import gc
import weakref

import pytest
from samples import TEXT, as_text, links, made_up

from spacy_posdar import LiveTagger, make_dialogue
from spacy_posdar.pipeline.tagger import tagger_of
from spacy_posdar.records import Dialogue, Utterance


def test_an_answer_and_its_question_know_each_other(nlp):
    question, answer, statement, _ = nlp(TEXT)._.dialogue_acts
    assert (answer._.responds_to, question._.responses) == (question, (answer,))
    assert (question._.responds_to, statement._.responds_to, answer._.responses) == (None, None, ())
    assert next(iter(question.doc.sents))._.responses == (answer,)


def test_a_link_points_back_at_another_speaker_in_its_own_dialogue(nlp):
    docs = list(nlp.pipe(as_text(made_up(seed, 40)) for seed in range(5)))
    pairs = [(act, act._.responds_to) for doc in docs for act in doc._.dialogue_acts if act._.responds_to]
    assert len(pairs) > 5
    for act, target in pairs:
        assert target.end <= act.start
        assert target._.speaker != act._.speaker
        assert act in target._.responses


def test_lines_without_speakers_are_linked_too(nlp):
    assert links(nlp("Do you live in town?\nNo.")) == [("No.", "Do you live in town?")]


def test_a_model_without_links_gives_none(tagging):
    nlp = tagging(pretrained="meeting")
    assert links(nlp(TEXT)) == []
    assert not tagger_of(nlp).tag([Dialogue("", [Utterance("A", "Why?")])])[0].linked


@pytest.mark.parametrize("pretrained", ["general", "meeting"])
def test_records_equal_the_doc(tagging, pretrained):
    nlp = tagging(pretrained=pretrained)
    turns = [
        ("A", "  Hello.  Is it far?"),
        ("B", " "),
        ("B", "No. It is next door. Shall we go?"),
        ("A", "Sure!"),
    ]
    doc = nlp(make_dialogue(nlp, turns))
    (found,) = tagger_of(nlp).tag([Dialogue("", [Utterance(*turn) for turn in turns])])
    acts = found.utterances
    assert [(act.text, act.label) for act in acts] == [(act.text, act.label_) for act in doc._.dialogue_acts]
    assert [(act.text, acts[act.responds_to].text) for act in acts if act.responds_to is not None] == links(
        doc
    )
    assert all(turns[act.turn][1].startswith(act.text, act.offset) for act in acts)


def test_live_links_cross_pushes_and_a_peek_leaves_no_trace():
    call = LiveTagger()
    (question,) = call.push("agent", "Is that your home address?")
    assert call.peek("caller", "No.")[0]._.responds_to == question
    assert question._.responses == ()
    (answer,) = call.push("caller", "Yes.")
    assert (answer._.responds_to, question._.responses) == (question, (answer,))


def test_a_chain_of_live_links_keeps_no_old_doc_alive():
    call = LiveTagger()
    first = weakref.ref(call.push("A", "Is it far?")[0].doc)
    for number in range(15):
        assert call.push("BA"[number % 2], "Yes. Is it far?")[0]._.responds_to
    gc.collect()
    assert first() is None


def test_live_records_link_across_a_saved_state():
    call = LiveTagger()
    call.push("agent", "Hello. Is that your home address?")
    (answer,) = LiveTagger().from_bytes(call.to_bytes()).push_turn(Utterance("caller", "Yes."))
    assert answer.responds_to == 1
