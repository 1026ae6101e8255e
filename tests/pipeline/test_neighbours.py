"""The tagger among spaCy's other parts."""

import subprocess
import sys

import pytest
import spacy
from samples import TEXT, acts, labels
from spacy import displacy
from spacy.language import Language
from spacy.matcher import Matcher
from spacy.training import Example

from spacy_posdar import make_dialogue
from spacy_posdar.acts import act_records
from spacy_posdar.pipeline.tagger import tagger_of
from spacy_posdar.records import Dialogue, Utterance


@pytest.fixture(scope="module")
def parsing():
    """A real parser, which has learnt to hear no sentence end after "No.", and one before "last"."""
    nlp = spacy.blank("en")
    nlp.add_pipe("parser", config={"min_action_freq": 1})
    doc = nlp.make_doc(TEXT)
    border = [token.text for token in doc].index("last")
    heads = [0] * border + [border] * (len(doc) - border)
    deps = ["ROOT" if head == number else "dep" for number, head in enumerate(heads)]
    example = Example.from_dict(doc, {"heads": heads, "deps": deps})
    spacy.util.fix_random_seed(0)
    optimizer = nlp.initialize(lambda: [example])
    for _ in range(25):
        nlp.update([example], sgd=optimizer)
    assert any(sent.text.startswith("last") for sent in nlp(TEXT).sents)
    return nlp


def after_a_parser(parsing, first=None, **config):
    nlp = spacy.blank("en", vocab=parsing.vocab)
    if first:
        nlp.add_pipe(first)
    nlp.add_pipe("parser", source=parsing)
    nlp.add_pipe("dialogue_act_tagger", config=config)
    return nlp


@pytest.mark.parametrize("segment", ["auto", "lines"])
def test_a_parser_changes_nothing_and_keeps_its_parse(parsing, tagging, segment):
    doc = after_a_parser(parsing, segment=segment)(TEXT)
    assert acts(doc) == acts(tagging(segment=segment)(TEXT))
    assert [token.head.i for token in doc] == [token.head.i for token in parsing(TEXT)]


@Language.component("cut_before_out")
def cut_before_out(doc):
    for token in doc:
        if token.text == "out" and token.is_sent_start is None:
            token.is_sent_start = True
    return doc


def test_sentences_set_on_purpose_count(parsing, nlp):
    for doc in after_a_parser(parsing, "cut_before_out")(TEXT), nlp(cut_before_out(nlp.make_doc(TEXT))):
        assert any(act.text.startswith("out") for act in doc._.dialogue_acts)
    assert "last year." in [
        act.text for act in after_a_parser(parsing, segment="sentences")(TEXT)._.dialogue_acts
    ]


@pytest.mark.parametrize(
    ("segment", "expected"), [("auto", ["I moved", "out."]), ("lines", ["I moved out."])]
)
def test_records_pass_through_the_components_before_the_tagger(tagging, segment, expected):
    nlp = tagging()
    nlp.add_pipe("cut_before_out", first=True)
    turns = [Utterance("A", " "), Utterance("B", "  I moved out.")]
    (found,) = tagger_of(nlp).tag([Dialogue("", turns)], segment)
    assert [(act.turn, act.text) for act in found.utterances] == [(1, text) for text in expected]


def test_two_taggers_share_a_doc_under_two_keys(nlp, tagging):
    both = tagging()
    both.add_pipe("dialogue_act_tagger", "second", config={"pretrained": "meeting", "spans_key": "ami"})
    doc = both(TEXT)
    assert acts(doc) == acts(nlp(TEXT))
    assert [(act.speaker, act.label) for act in act_records(doc, "ami")][:2] == [
        ("Ann", "elicit_inform"),
        ("Bo", "inform"),
    ]


def test_a_second_tagger_does_not_overwrite_the_first(tagging):
    both = tagging()
    both.add_pipe("dialogue_act_tagger", "second", config={"pretrained": "meeting"})
    with pytest.raises(ValueError, match=r"second would overwrite .*spans_key"):
        both(TEXT)
    assert labels(both(TEXT, disable=["dialogue_act_tagger"]))[0] == "elicit_inform"


def test_the_matcher_sees_acts_and_speakers(nlp):
    matcher = Matcher(nlp.vocab, validate=True)
    matcher.add(
        "own", [[{"LOWER": "i", "_": {"dialogue_act": "statement", "speaker": "Bo"}}, {"IS_ALPHA": True}]]
    )
    assert [span.text for span in matcher(nlp(TEXT), as_spans=True)] == ["I moved"]


def test_displacy_colours_acts_and_draws_no_links(nlp):
    page = displacy.render(nlp(TEXT), style="span", options={"spans_key": "dialogue_acts"})
    assert "yes_no_question" in page
    assert "#ddd" not in page
    assert "href" not in page


def test_a_long_run_of_marks_reaches_the_tokenizer_in_short_parts(nlp, monkeypatch):
    make_doc, longest = nlp.make_doc, []
    monkeypatch.setattr(nlp, "make_doc", lambda text: longest.append(len(text)) or make_doc(text))
    text = "No" + "!" * 8000 + " Why?"
    doc = nlp(make_dialogue(nlp, [("A", text)]))
    assert max(longest) < 100
    assert " ".join(act.text for act in doc._.dialogue_acts) == doc.text == text


def python(code, *arguments):
    done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_importing_loads_nothing_heavy_yet_registers_the_extensions_whatever_the_program_is_called():
    code = """
import sys
sys.argv[0] = "posdar"
import spacy_posdar, spacy_posdar.formats, spacy_posdar.catalogue
print("spacy" in sys.modules, "torch" in sys.modules)
from spacy.tokens import Doc
print(Doc.has_extension("dialogue_acts"))
"""
    assert python(code) == ["False", "False", "True"]


def test_a_hosts_own_speaker_extension_stays_its_own():
    code = """
import spacy, sys
spacy.tokens.Span.set_extension("speaker", default="mine")
from spacy_posdar.acts import act_records
from spacy_posdar.pipeline.tagger import tagger_of
from spacy_posdar.records import Dialogue, Utterance
nlp = spacy.blank("en")
nlp.add_pipe("dialogue_act_tagger")
doc = nlp(sys.argv[1])
print(doc._.dialogue_acts[0]._.speaker, act_records(doc)[0].speaker)
"""
    assert python(code, TEXT) == ["mine", "Ann"]
