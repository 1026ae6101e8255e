import pytest
import spacy
import torch
from samples import TEXT, acts, as_text, confidences, labels, made_up
from spacy.lookups import Lookups
from spacy.tokenizer import Tokenizer
from spacy.tokens import SpanGroup

from spacy_posdar import explain
from spacy_posdar.dialogue import make_gold_doc

TEXTS = [as_text(made_up(seed, length)) for seed, length in enumerate([3, 40, 1, 700, 12])] + ["", TEXT]


def assert_alike(found, expected):
    assert labels(found) == labels(expected)
    assert confidences(found) == pytest.approx(confidences(expected), abs=1e-4)


def test_the_bundled_model_tags_at_once(nlp):
    assert acts(nlp(TEXT)) == [
        ("Ann", "Do you live in town?", "yes_no_question"),
        ("Bo", "No.", "no_answer"),
        ("Bo", "I moved out last year.", "statement"),
        ("Ann", "Oh, I see.", "response_acknowledgement"),
    ]


def test_scores_are_probabilities_of_every_label(nlp):
    for act in nlp(TEXT)._.dialogue_acts:
        scores = act._.dialogue_act_scores
        assert tuple(scores) == nlp.get_pipe("dialogue_act_tagger").labels
        assert sum(scores.values()) == pytest.approx(1, abs=1e-5)
        assert act._.confidence == scores[act.label_] == max(scores.values())
        assert explain(act.label_).definition


def test_labels_do_not_depend_on_the_batch(nlp):
    for doc, text in zip(nlp.pipe(TEXTS), TEXTS, strict=True):
        assert_alike(doc, nlp(text))


def test_two_processes_after_torch_has_used_two_threads(nlp):
    threads = torch.get_num_threads()
    torch.set_num_threads(2)
    try:
        expected = list(nlp.pipe(TEXTS))
        for doc, alone in zip(nlp.pipe(TEXTS, n_process=2, batch_size=2), expected, strict=True):
            assert_alike(doc, alone)
        assert torch.get_num_threads() == 2
    finally:
        torch.set_num_threads(threads)


@pytest.mark.parametrize(
    "names", [("Dr. Yes", "speaker 2"), ("SPEAKER_01", "María de la Cruz"), ("Bo", "Ann")]
)
def test_names_do_not_matter(nlp, names):
    renamed = "\n".join(f"{names[line[0] == 'B']}:{line.split(':')[1]}" for line in TEXT.splitlines())
    assert_alike(nlp(renamed), nlp(TEXT))


@pytest.mark.parametrize("end", ["\r\n", "\r", "\n\n", " \n"])
def test_line_ends_do_not_matter(nlp, end):
    assert_alike(nlp(TEXT.replace("\n", end) + end), nlp(TEXT))


def test_curly_quotes_do_not_matter(nlp):
    assert_alike(nlp("A: I don’t know, it’s “late”."), nlp("A: I don't know, it's \"late\"."))


def test_gold_labels_on_the_doc_do_not_matter(tagging):
    nlp = tagging(segment="lines")
    said = made_up(1, 20)
    gold = make_gold_doc(nlp, [(speaker, text, "apology") for speaker, text, _ in said])
    assert_alike(nlp(gold), nlp(as_text(said)))


def test_the_hosts_tokenizer_and_norms_do_not_matter(nlp, tagging):
    other = tagging()
    other.vocab.lookups = Lookups()
    other.vocab.lookups.add_table("lexeme_norm", {"no": "yes", "you": "cheese"})
    other.tokenizer = Tokenizer(other.vocab)
    text = TEXT + "\nBo: Uh-huh, I'm gonna stay, aren't I?"
    assert_alike(other(text), nlp(text))


def test_one_utterance_no_speakers_and_twenty_speakers(nlp):
    assert acts(nlp("Where do you live?")) == [(None, "Where do you live?", "wh_question")]
    assert labels(nlp("Do you live in town?\nNo.")) == ["yes_no_question", "no_answer"]
    many = nlp("\n".join(f"Speaker {number}: Where do you live?" for number in range(20)))
    assert [act._.speaker for act in many._.dialogue_acts] == [f"Speaker {number}" for number in range(20)]


def test_an_untagged_doc_has_no_acts(nlp):
    doc = nlp.make_doc(TEXT)
    assert doc._.dialogue_acts == ()
    assert (doc[:]._.dialogue_act, doc[:]._.speaker, doc[:]._.confidence) == (None, None, None)


def test_scores_stay_with_their_acts_when_others_are_removed(nlp):
    doc = nlp(TEXT)
    expected = confidences(doc)[1:]
    group = doc.spans["dialogue_acts"]
    doc.spans["dialogue_acts"] = SpanGroup(doc, attrs=group.attrs, spans=list(group)[1:])
    assert confidences(doc) == expected


def test_labels_outlive_a_memory_zone(nlp, tagging):
    fresh = tagging()
    for _ in range(2):
        with fresh.memory_zone():
            assert acts(fresh(TEXT)) == acts(nlp(TEXT))
    assert acts(fresh(TEXT)) == acts(nlp(TEXT))


def test_initializing_without_examples_keeps_the_bundled_weights(nlp, tagging):
    assembled = tagging()
    assembled.initialize()
    assert_alike(assembled(TEXT), nlp(TEXT))


def test_tagging_draws_none_of_the_hosts_random_numbers(tagging):
    before = torch.get_rng_state()
    tagging()(TEXT)
    assert torch.equal(torch.get_rng_state(), before)


def test_another_language_is_cut_at_punctuation():
    nlp = spacy.blank("es")
    nlp.add_pipe("dialogue_act_tagger", config={"pretrained": "meeting"})
    assert [act.text for act in nlp("A: Hola, sí. Quería un billete.")._.dialogue_acts] == [
        "Hola, sí.",
        "Quería un billete.",
    ]


@pytest.mark.parametrize("option", ["pretrained", "segment"])
def test_an_unknown_option_is_named(tagging, option):
    with pytest.raises(ValueError, match=f"{option}: got 'other', expected"):
        tagging(**{option: "other"})


@pytest.mark.parametrize(
    ("line", "group"),
    [
        ("Thanks!", "social"),
        ("Sorry about that.", "social"),
        ("Hi everyone.", "social"),
        ("Can you send it by Friday?", "action"),
        ("Did it arrive on Friday?", "question"),
        ("where is the station", "question"),
        ("ok", "feedback"),
        ("Please cancel my order.", "action"),
        ("The invoice arrived on Tuesday.", "statement"),
    ],
)
def test_everyday_lines_on_their_own(nlp, line, group):
    assert [explain(label).group for label in labels(nlp(line))] == [group]


def test_the_meeting_model(tagging):
    doc = tagging(pretrained="meeting")("A: How much does the battery cost?\nB: It costs two euros.")
    assert labels(doc) == ["elicit_inform", "inform"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ok", ["response_acknowledgement"]),
        ("A: Good morning.\nB: Hi. I left my bike with you on Monday.", ["opening", "opening", "statement"]),
        ("It is light today. But yeah, maybe other topics will come up.", ["statement", "statement"]),
    ],
)
def test_everyday_talk_that_switchboard_would_mislead_on(tagging, text, expected):
    nlp = tagging(pretrained="conversation")
    assert [act.label_ for act in nlp(text)._.dialogue_acts] == expected
