from collections import Counter

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_posdar import summarise, transitions
from spacy_posdar.doc.gold import make_gold_doc
from spacy_posdar.errors import InputError
from spacy_posdar.labels import glossary

CALL = (
    ("Ann", "When does the lease end?", "wh_question"),
    ("Bo", "In March.", "statement", 0),
    ("Bo", "That is too soon.", "opinion"),
    ("Ann", "Who pays for the roof?", "wh_question"),
    ("Bo", "Hm.", "backchannel"),
    ("Cy", "I must go.", "statement"),
    ("Ann", "Any other questions?", "yes_no_question"),
)


def pick(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


def test_figures_for_each_speaker(talk):
    rows = summarise(talk(*CALL))
    assert pick(rows, "speaker", "utterances", "words", "talk_share") == [
        ("Ann", 3, 13, 0.5652), ("Bo", 3, 7, 0.3043), ("Cy", 1, 3, 0.1304),
    ]  # fmt: skip
    ann, bo, _ = rows
    assert list(ann.items())[5:9] == [
        ("questions_asked", 2),
        ("questions_answered", 1),
        ("questions_unanswered", 1),
        ("median_seconds_to_answer", 1.0),
    ]
    assert pick([ann], "question", "wh_question", "wh_question_share", "thanks") == [(3, 2, 0.6667, 0)]
    assert pick([bo], "statement", "opinion", "statement_group", "other") == [(1, 1, 2, 0)]


def test_talk_share_is_of_the_dialogues_that_a_row_has_a_part_in(talk):
    calls = [
        talk(("agent", "One two three", "statement"), ("caller", "Four", "statement"), agent={"id": "a"}),
        talk(("agent", "One", "statement"), ("caller", "Two", "statement"), agent={"id": "b"}),
    ]
    assert pick(summarise(iter(calls), ["agent.id", "speaker"]), "agent.id", "speaker", "talk_share") == [
        ("a", "agent", 0.75), ("a", "caller", 0.25), ("b", "agent", 0.5), ("b", "caller", 0.5),
    ]  # fmt: skip
    with pytest.raises(InputError, match="no field 'queue' in the input; it has dialogue, speaker, agent"):
        summarise(calls, "queue")


def test_a_row_with_a_dialogue_without_links_has_no_figures_that_need_them(talk):
    unlinked = talk(CALL[0])
    unlinked.linked = False
    assert pick(summarise([talk(*CALL), unlinked]), "questions_asked", "question") == [
        (None, 4),
        (0, 0),
        (0, 0),
    ]


def test_a_chat_messages_time_holds_for_all_of_its_acts(talk):
    chat = talk(
        ("Ann", "Hello.", "opening"), CALL[0], ("Bo", "Hi.", "opening"), ("Bo", "March.", "statement", 1)
    )
    for act, start in zip(chat.utterances, [10.0, None, 100.0, None]):
        act.times = [(0, start, None)]
    assert summarise(chat)[0]["median_seconds_to_answer"] == 90


def test_own_labels_get_columns_that_clash_with_none(talk):
    labels = ["Praise", "words", "talk", "Praise", None]
    (row,) = summarise(talk(*(("Ann", "Well done.", label) for label in labels)))
    assert pick([row], "utterances", "words", "talk_share") == [(5, 10, 1)]
    assert list(row.items())[9:] == [
        ("Praise", 2), ("words_label", 1), ("talk", 1),
        ("Praise_share", 0.4), ("words_label_share", 0.2), ("talk_share_of_acts", 0.2),
    ]  # fmt: skip


def test_docs_give_what_their_records_give(talk):
    dialogue, nlp = talk(*CALL), spacy.blank("en")
    for act in dialogue.utterances:
        act.times = []
    assert summarise(make_gold_doc(nlp, dialogue.utterances), ()) == summarise(dialogue, ())
    with pytest.raises(ValueError, match="Dialogue 1 is not tagged"):
        summarise([nlp("Hello.")])


def test_transitions_with_their_expected_counts(talk):
    first = talk(*((speaker, "Hm", label) for speaker, label in zip("AABAB", "qqaqa")))
    second = talk(("A", "Hm", "a"), ("B", "Hm", "a"))
    assert [tuple(row.values()) for row in transitions([first, second])] == [
        ("q", "a", 2, 1.8, 0.37), ("q", "q", 1, 1.2, -0.37), ("a", "a", 1, 1.2, -0.37), ("a", "q", 1, 0.8, 0.37),
    ]  # fmt: skip
    rows = transitions(talk(*CALL), "speaker", groups=True, between_speakers=True)
    assert pick(rows[:2], "speaker", "act", "next_act", "observed") == [
        ("Ann", "question", "statement", 1), ("Ann", "question", "feedback", 1),
    ]  # fmt: skip


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.lists(
        st.tuples(st.sampled_from(["A", "B", None]), st.sampled_from(glossary()[:14]), st.integers(0, 4)),
        min_size=1,
    )
)
def test_the_counts_add_up(talk, said):
    links = [place - back if 0 < back <= place else None for place, (_, _, back) in enumerate(said)]
    dialogue = talk(*((who, "Who pays for it?", entry.label, to) for (who, entry, _), to in zip(said, links)))
    rows = summarise(dialogue)
    for label, count in Counter(entry.label for _, entry, _ in said).items():
        assert sum(row[label] for row in rows) == count
    assert all(row["questions_asked"] <= row["question"] for row in rows)
    cells = transitions(dialogue)
    assert sum(cell["observed"] for cell in cells) == len(said) - 1
    assert sum(cell["expected"] for cell in cells) == pytest.approx(len(said) - 1, abs=0.1)
