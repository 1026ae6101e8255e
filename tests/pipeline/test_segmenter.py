import pytest
import spacy
from samples import TEXT, acts, train

TURN = ["Do you have a garden?", "We moved here in May.", "My sister keeps bees."]


@pytest.fixture(scope="module")
def segmenting():
    nlp = spacy.blank("en")
    nlp.add_pipe("utterance_segmenter")
    return nlp


def sentences(doc):
    return [sent.text.strip() for sent in doc.sents]


def test_it_only_sets_the_boundaries_that_the_tagger_would(segmenting, nlp):
    doc = segmenting(TEXT)
    assert sentences(doc) == sentences(nlp(TEXT))
    assert acts(doc) == []


def test_it_needs_no_punctuation(segmenting):
    doc = segmenting("no i moved out last year do you still live there")
    assert sentences(doc) == ["no", "i moved out last year", "do you still live there"]


def test_it_never_crosses_speakers(segmenting):
    assert sentences(segmenting("A: I went to the\nB: shop.")) == ["A: I went to the", "B: shop."]


def test_a_turn_longer_than_one_stretch(segmenting):
    assert sentences(segmenting(" ".join(TURN * 60))) == TURN * 60


def test_it_keeps_existing_boundaries(segmenting):
    doc = segmenting.make_doc(" ".join(TURN))
    doc[2].is_sent_start = True
    assert len(sentences(segmenting(doc))) == 2


def test_it_trains_under_spacy_train(tmp_path):
    small = {f"components.utterance_segmenter.model.{name}": 16 for name in ("width", "embed_width")}
    overrides = {"training.max_steps": 90, "training.optimizer.learn_rate.warmup_steps": 1}
    nlp = train(
        "segmenter.cfg", tmp_path, small | overrides | {"training.optimizer.learn_rate.initial_rate": 0.03}
    )
    assert sentences(nlp("is it far yeah thank you")) == ["is it far", "yeah", "thank you"]


@pytest.mark.parametrize("pretrained", ["conversation", "meeting"])
@pytest.mark.parametrize(
    "said",
    [
        ["I saw Dr. Smith at 5 p.m. on Friday.", "He was with Mrs. Jones."],
        ["It costs approx. 30 dollars in a tool, e.g. Excel.", "Thanks!", "Bye."],
        ["Hello.", "Let's see.", "Okay?", "Then we begin."],
        ['She said "no."', "Élise agreed."],
        ["We landed at John F. Kennedy airport.", "I read J. K. Rowling and Christopher A. Lee."],
        ["We went for Plan B.", "It was cheaper."],
        ["I vote for Option B.", "Customers like it."],
    ],
)
def test_bundled_segmenters_follow_full_stops_and_know_abbreviations(tagging, pretrained, said):
    doc = tagging(pretrained=pretrained)(" ".join(said))
    assert [act.text for act in doc._.dialogue_acts] == said


@pytest.mark.parametrize(
    "said",
    [
        ["I saw Dr. Smith at 5 p.m. on Friday.", "He was with Mrs. Jones."],
        ["It costs approx. 30 dollars in a tool, e.g. Excel.", "Thanks!", "Bye."],
        ["We landed at John F. Kennedy airport."],
        ["We went for Plan B.", "It was cheaper."],
    ],
)
def test_the_default_model_has_learnt_common_abbreviations(nlp, said):
    assert [act.text for act in nlp(" ".join(said))._.dialogue_acts] == said
