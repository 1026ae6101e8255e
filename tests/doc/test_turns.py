import re

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import TEXT, acts, confidences, labels
from spacy.tokens import Doc

from spacy_posdar import make_dialogue


@pytest.fixture(scope="module")
def by_lines(tagging):
    return tagging(segment="lines")


def said(doc):
    return [act[:2] for act in acts(doc)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ann: Hi.\n\n  Bo:  Hello.  \n", [("Ann", "Hi."), ("Bo", "Hello.")]),
        ("Ann: One.\nTwo.", [("Ann", "One."), ("Ann", "Two.")]),
        ("Ann:\nOne.\nBo:", [("Ann", "One.")]),
        ("Dr. Smith: Note: rest.", [("Dr. Smith", "Note: rest.")]),
        ("Here is the thing: we left.", [(None, "Here is the thing: we left.")]),
        ("Meet at 9:30 then.", [(None, "Meet at 9:30 then.")]),
        ("", []),
        (" \n\n", []),
        ("Ann:", []),
    ],
)
def test_lines_are_turns(by_lines, text, expected):
    assert said(by_lines(text)) == expected


def test_make_dialogue_guesses_nothing(by_lines):
    turns = [("chair, or so", "Bo: are you there?\nHello?"), ("x", ""), (None, "Status: fine"), (0, "Good.")]
    expected = [("chair, or so", "Bo: are you there?\nHello?"), (None, "Status: fine"), ("0", "Good.")]
    doc = make_dialogue(by_lines, turns)
    assert said(by_lines(Doc(by_lines.vocab).from_json(doc.to_json()))) == expected
    assert said(by_lines(doc)) == expected


def test_make_dialogue_equals_plain_text(nlp):
    doc = nlp(make_dialogue(nlp, [line.split(": ") for line in TEXT.splitlines()]))
    assert acts(doc) == acts(nlp(TEXT))
    assert confidences(doc) == pytest.approx(confidences(nlp(TEXT)))


@pytest.mark.parametrize("turn", ["hi", ("A",), ("A", None), {"speaker": "A", "text": "Hi."}, 3])
def test_make_dialogue_names_a_bad_turn(nlp, turn):
    with pytest.raises(TypeError, match="Turn 2: expected a"):
        make_dialogue(nlp, [("A", "Hi."), turn])


def test_sentences_agree_with_acts(nlp):
    doc = nlp(TEXT)
    assert [sent.text.strip() for sent in doc.sents] == [
        "Ann: Do you live in town?",
        "Bo: No.",
        "I moved out last year.",
        "Ann: Oh, I see.",
    ]
    assert [sent._.dialogue_act for sent in doc.sents] == labels(doc)
    assert [sent._.speaker for sent in doc.sents] == ["Ann", "Bo", "Bo", "Ann"]
    assert doc[3:5]._.dialogue_act == "yes_no_question"
    assert doc[:2]._.dialogue_act is None


def test_existing_sentences_are_cut_where_the_speaker_changes():
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    nlp.add_pipe("dialogue_act_tagger")
    doc = nlp("Ann: I went to\nthe shop. And then\nBo: then what?")
    assert said(doc) == [("Ann", "I went to\nthe shop."), ("Ann", "And then"), ("Bo", "then what?")]
    assert len(list(doc.sents)) == 2


def test_a_parse_is_kept(nlp):
    words = ["Can", "you", "drive", "?", "I", "walk", "."]
    heads = [0, 0, 0, 0, 5, 5, 5]
    deps = ["ROOT", "nsubj", "acomp", "punct", "nsubj", "ROOT", "punct"]
    doc = nlp(Doc(nlp.vocab, words=words, heads=heads, deps=deps))
    assert said(doc) == [(None, "Can you drive ?"), (None, "I walk .")]
    assert labels(doc) == labels(nlp("Can you drive?\nI walk."))
    assert [token.head.i for token in doc] == heads


def test_pre_tokenized_text_reads_like_plain_text(nlp):
    words = [
        "Ann",
        ":",
        "Do",
        "n't",
        "you",
        "agree",
        "?",
        "\n",
        "Bo",
        ":",
        "Yes",
        ",",
        "it",
        "'s",
        "fine",
        ".",
    ]
    doc, plain = nlp(Doc(nlp.vocab, words=words)), nlp("Ann: Don't you agree?\nBo: Yes, it's fine.")
    assert labels(doc) == labels(plain)
    assert confidences(doc) == pytest.approx(confidences(plain))


PIECES = st.sampled_from(
    ["yes", "no.", "Why?", "…", "é", "好", ":", "Bo:", "😀", " ", " ", "\n", "\r\n", "\t", "-"]
)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.tuples(st.sampled_from(["A", "B", None]), st.lists(PIECES).map("".join)), max_size=5))
def test_no_word_is_lost_or_given_to_another_speaker(nlp, turns):
    def characters(pairs):
        return [(speaker, character) for speaker, text in pairs for character in "".join(text.split())]

    doc = nlp(make_dialogue(nlp, turns))
    first = acts(doc)
    assert characters(said(doc)) == characters(turns)
    assert acts(nlp(doc)) == first


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(PIECES).map("".join))
def test_any_text_gives_one_sentence_an_act_and_the_same_acts_twice(nlp, text):
    doc = nlp(text)
    first = acts(doc)
    if first:
        assert [sent._.dialogue_act for sent in doc.sents] == labels(doc)
    assert said(nlp(doc)) == [act[:2] for act in first]
    # A cut inside "yes …Why" lets the dots join the word before them, so the second run reads other words.
    if not re.search(r" \S*…\S", text):
        assert acts(doc) == first
