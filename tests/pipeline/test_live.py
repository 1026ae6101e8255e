from concurrent.futures import ThreadPoolExecutor

import pytest
from samples import acts, confidences, links, made_up

from spacy_posdar import LiveTagger, make_dialogue
from spacy_posdar.pipeline import live
from spacy_posdar.records import Utterance

TURNS = [(speaker, text) for speaker, text, _ in made_up(0, 30)] + [
    ("C", "No. I moved out last year. Did you?"),
    (None, "Hang on."),
    ("A", " "),
    ("C", "Go ahead."),
]


def pushed(tagger, turns):
    return [(act.text, act.label_, act._.confidence) for turn in turns for act in tagger.push(*turn)]


@pytest.mark.parametrize("segment", ["auto", "lines"])
def test_pushes_equal_the_whole_dialogue(tagging, segment):
    nlp = tagging(pretrained="live", segment=segment)
    doc = nlp(make_dialogue(nlp, TURNS))
    found = pushed(LiveTagger(segment=segment), TURNS)
    assert [act[:2] for act in found] == [act[1:] for act in acts(doc)]
    assert [act[2] for act in found] == pytest.approx(confidences(doc), abs=1e-4)
    call = LiveTagger(segment=segment)
    records = [act for turn in TURNS for act in call.push_turn(Utterance(*turn))]
    assert [
        (act.text, records[act.responds_to].text) for act in records if act.responds_to is not None
    ] == links(doc)


def test_it_tells_listening_from_interrupting():
    tagger = LiveTagger()
    tagger.push("agent", "Your parcel left the depot this morning,")
    assert [(act._.speaker, act.label_) for act in tagger.peek("caller", "mm-hmm")] == [
        ("caller", "backchannel")
    ]
    assert {act.label_ for act in tagger.peek("caller", "wait, stop")} == {"directive"}


def test_peeking_changes_nothing():
    peeking, found = LiveTagger(), []
    for speaker, text in TURNS:
        peeking.peek("other", text[:5])
        found += pushed(peeking, [(speaker, text)])
    assert found == pushed(LiveTagger(), TURNS)


def test_a_saved_state_goes_on_where_it_stopped():
    first = LiveTagger()
    pushed(first, TURNS[:11])
    assert pushed(LiveTagger().from_bytes(first.to_bytes()), TURNS[11:]) == pushed(first, TURNS[11:])
    with pytest.raises(ValueError, match="Expected the bytes of"):
        LiveTagger().from_bytes(b"nonsense")


def test_conversations_in_threads_do_not_mix():
    conversations = [TURNS[start:] for start in range(6)]
    with ThreadPoolExecutor(6) as pool:
        found = list(pool.map(lambda turns: pushed(LiveTagger(), turns), conversations))
    assert found == [pushed(LiveTagger(), turns) for turns in conversations]


def test_new_words_do_not_pile_up_and_old_acts_stay_readable(monkeypatch):
    tagger = LiveTagger(segment="lines")
    (first,) = tagger.push("A", "Where is it?")
    limit = len(first.doc.vocab.strings) + 3000
    monkeypatch.setattr(live, "_MOST_STRINGS", limit)
    for number in range(80):
        (act,) = tagger.push("A", " ".join(f"word{number}x{place}" for place in range(100)))
        assert len(act.doc.vocab.strings) < limit + 500
    assert (first.text, first.label_) == ("Where is it?", "wh_question")


def test_a_model_that_needs_the_future_is_refused(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    with pytest.raises(ValueError, match="forward_only"):
        LiveTagger(tmp_path)


def test_a_bundled_model_that_reads_ahead_is_refused():
    with pytest.raises(ValueError, match="meeting: expected a model trained with forward_only"):
        LiveTagger("meeting")


def test_conversation_live_cuts_as_the_conversation_model_does(tagging):
    nlp = tagging(pretrained="conversation")
    text = "I saw Dr. Smith today. He likes fruit, e.g. Apples and pears. Hello. Let's see."
    pushed = [act.text for act in LiveTagger("conversation-live").push("a", text)]
    assert pushed == [act.text for act in nlp(text)._.dialogue_acts]
    assert pushed[1] == "He likes fruit, e.g. Apples and pears."


@pytest.mark.parametrize(
    ("text", "expected"),
    [("mm-hmm", False), ("okay", False), ("", False), ("wait, stop", True), ("but why", True)],
)
def test_interrupts(text, expected):
    call = LiveTagger()
    call.push("agent", "Your parcel left the depot this morning,")
    state = call.to_bytes()
    assert call.interrupts("caller", text) is expected
    assert call.to_bytes() == state


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("yes please", True),
        ("No.", False),
        ("yeah no don't do that", False),
        ("what time is it", None),
        (" ", None),
    ],
)
def test_confirms(text, expected):
    call = LiveTagger()
    call.push("agent", "Shall I send it to your office?")
    state = call.to_bytes()
    assert call.confirms("caller", text) is expected
    assert call.to_bytes() == state


def test_a_model_without_cues_says_so():
    with pytest.raises(ValueError, match="conversation-live cannot answer `confirms`"):
        LiveTagger("conversation-live").confirms("caller", "yes")
