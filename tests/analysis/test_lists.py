import pytest

from spacy_posdar.analysis import actions, questions


def brief(rows):
    return [(row["text"], row["reply"]) for row in rows if not row["routine"]]


def test_a_run_of_questions_with_one_answer_is_one_answered_item(talk):
    dialogue = talk(
        ("Ann", "When does the lease end?", "wh_question"),
        ("Bo", "Mm-hmm.", "backchannel"),
        ("Ann", "I lost my copy.", "statement"),
        ("Ann", "Is it March?", "yes_no_question"),
        ("Ann", "Or April?", "choice_question"),
        ("Bo", "Yes.", "yes_answer", 3),
        ("Bo", "On the first.", "statement"),
        ("Cy", "I think so too.", "opinion", 3),
    )
    assert list(questions(dialogue)) == [
        {
            "dialogue": "talk",
            "index": 0,
            "start": 0.0,
            "speaker": "Ann",
            "act": "wh_question",
            "text": "When does the lease end? Is it March? Or April?",
            "routine": False,
            "replied": True,
            "replied_by": "Bo | Cy",
            "reply": "Yes. On the first. | I think so too.",
            "seconds_to_reply": 6.0,
        }
    ]


def test_questions_part_at_their_own_answers_and_at_another_speakers_talk(talk):
    dialogue = talk(
        ("Ann", "When does the lease end?", "wh_question"),
        ("Ann", "Who signed it?", "wh_question"),
        ("Bo", "In March.", "statement", 0),
        ("Bo", "Cy did.", "statement", 1),
        ("Ann", "Who pays for the roof?", "wh_question"),
        ("Bo", "The car park is full.", "statement"),
        ("Ann", "Where did you park?", "wh_question"),
        ("Bo", "Sorry?", "non_understanding"),
        ("Ann", "Where is your car?", "wh_question"),
        ("Bo", "In the lane.", "statement", 8),
    )
    assert [(row["index"], row["replied"]) for row in questions(dialogue)] == [
        (0, True), (1, True), (4, False), (6, True),
    ]  # fmt: skip


def test_a_question_that_its_speaker_talks_past_is_rhetorical(talk):
    asked = ("Ann", "Why does the roof leak?", "wh_question")
    speech = [("Ann", "The gutter on the north side has been blocked for years.", "statement")] * 6
    assert [row["routine"] for row in questions([talk(asked, *speech), talk(asked, speech[0])])] == [
        True,
        False,
    ]


@pytest.mark.parametrize(
    ("label", "text", "routine"),
    [
        ("yes_no_question", "Okay, any questions so far?", True),
        ("yes_no_question", "Can you hear me now?", True),
        ("yes_no_question", "Is the invoice ready?", False),
        ("wh_question", "Who owns the backups?", False),
        ("commitment", "So let me share my screen with you.", True),
        ("directive", "Go ahead, Fatima.", True),
        ("directive", "Fatima?", True),
        ("commitment", "I'll send the figures on Monday.", False),
        ("directive", "Please review the budget before the next meeting.", False),
    ],
)
def test_talk_that_only_runs_the_conversation_is_routine(talk, label, text, routine):
    dialogue = talk(("Ann", text, label))
    assert [row["routine"] for row in (*questions(dialogue), *actions(dialogue))] == [routine]


def test_a_request_holds_the_commitment_that_meets_it_and_a_suggestion_needs_agreement(talk):
    dialogue = talk(
        ("Ann", "Please pay the deposit by Friday.", "directive"),
        ("Bo", "Sure.", "agreement", 0),
        ("Bo", "I'll pay it tomorrow.", "commitment"),
        ("Cy", "We could hire a second van for the weekend.", "suggestion"),
        ("Bo", "We could ask the college to send students.", "suggestion"),
        ("Ann", "Good idea.", "agreement", 4),
        ("Cy", "I'll write to the college next week.", "commitment"),
    )
    assert brief(actions(dialogue)) == [
        ("Please pay the deposit by Friday.", "Sure. I'll pay it tomorrow."),
        ("We could ask the college to send students.", "Good idea."),
        ("I'll write to the college next week.", None),
    ]


def test_a_vague_request_counts_once_it_is_met_with_a_commitment(talk):
    asked, agreed = ("Ann", "Bo?", "directive"), ("Bo", "Sure.", "agreement", 0)
    assert brief(actions(talk(asked, agreed))) == []
    promised = ("Bo", "I'll pay the rent tomorrow.", "commitment")
    assert brief(actions(talk(asked, agreed, promised))) == [("Bo?", "Sure. I'll pay the rent tomorrow.")]


def test_without_links_nothing_is_said_of_replies(talk):
    dialogue = talk(("Ann", "Who owns the backups?", "wh_question"), queue="it")
    dialogue.linked = False
    assert [(row["queue"], row["replied"]) for row in questions(dialogue, by="queue")] == [("it", None)]
