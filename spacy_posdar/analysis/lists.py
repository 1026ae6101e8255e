"""The questions and the actions as rows: one an item."""

from collections.abc import Callable, Iterable, Iterator

from ..records import Dialogue
from .breakdown import Breakdown, By, Row, keyed_row
from .docs import Tagged, as_dialogues
from .exchanges import Exchange, find_actions, find_questions, is_routine_question, start_of
from .saved import SAVED_INDEX


def judged_questions(dialogue: Dialogue) -> Iterator[tuple[Exchange, bool]]:
    return ((question, is_routine_question(question)) for question in find_questions(dialogue))


def questions(tagged: Tagged, by: By = ()) -> Iterator[Row]:
    """Each question, with its answers. `by` names fields of the input to add as columns."""
    return _rows(tagged, by, judged_questions)


def actions(tagged: Tagged, by: By = ()) -> Iterator[Row]:
    """Each request, offer, commitment and accepted suggestion, with its replies."""
    return _rows(tagged, by, find_actions)


def _rows(
    tagged: Tagged, by: By, find: Callable[[Dialogue], Iterable[tuple[Exchange, bool]]]
) -> Iterator[Row]:
    breakdown = Breakdown([name for name in Breakdown(by).names if name not in ("dialogue", "speaker")])
    for dialogue in as_dialogues(tagged):
        acts, keys = dialogue.utterances, breakdown.keys(dialogue)
        for item, routine in find(dialogue):
            first, quotes = item.asked[0], item.quoted_replies()
            repliers = dict.fromkeys(acts[place].speaker or "" for place in item.replies)
            row = {
                "dialogue": dialogue.id,
                "index": acts[first].fields.get(SAVED_INDEX, first),
                "start": start_of(acts, first),
                "speaker": item.speaker,
                "act": acts[first].label,
                "text": " ".join(acts[place].text for place in item.asked),
                "routine": routine,
                "replied": bool(quotes) if dialogue.linked else None,
                "replied_by": " | ".join(repliers) or None,
                "reply": " | ".join(" ".join(acts[place].text for place in quote) for quote in quotes)
                or None,
                "seconds_to_reply": item.seconds_to_reply(),
            }
            yield keyed_row(breakdown.names, keys[first], row)
    breakdown.check()
