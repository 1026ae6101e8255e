"""Questions with their answers, and requests and commitments with their replies."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from ..labels import group_of
from ..records import Dialogue, Utterance
from .routine import is_routine

# Others can say these while a speaker keeps the floor.
_LISTENING = {"backchannel", "hold", "fragment", "non_understanding", "stall"}
# These are only ideas until someone agrees.
_SUGGESTIONS = {"suggestion", "suggest"}
# Acts further apart than this are not one item.
_MOST_ACTS_BETWEEN = 3
# Whoever talks on for this many words after a question was not waiting for an answer.
_RHETORICAL_WORDS = 60
# A reply is quoted on until it has this many words, since its first act is often a bare "Yes."
_REPLY_WORDS = 15
_MOST_ACTS_SEARCHED = 50


@dataclass(slots=True)
class Exchange:
    """One speaker's run of questions or of actions, and the acts linked to it. All are places in `acts`."""

    acts: list[Utterance]
    asked: list[int]
    replies: list[int]

    @property
    def speaker(self) -> str | None:
        return self.acts[self.asked[0]].speaker

    def quoted_replies(self) -> list[list[int]]:
        """Each reply, with as much of what its speaker said next as makes it readable."""
        quotes = []
        for first, stop in pairwise([*self.replies, len(self.acts)]):
            places, words = [], 0
            for place in range(first, stop):
                if words >= _REPLY_WORDS or self.acts[place].speaker != self.acts[first].speaker:
                    break
                places.append(place)
                words += len(self.acts[place].text.split())
            quotes.append(places)
        return quotes

    def seconds_to_reply(self) -> float | None:
        """From the end of the act that the first reply is linked to, to that reply's start."""
        if not self.replies:
            return None
        target = self.acts[self.replies[0]].responds_to or 0
        asked, replied = self.acts[target].end, start_of(self.acts, self.replies[0])
        if replied is None or (asked := start_of(self.acts, target) if asked is None else asked) is None:
            return None
        return round(max(replied - asked, 0.0), 3)


def start_of(acts: list[Utterance], place: int) -> float | None:
    """An act's start. Only the first act of a chat message has one, which holds for the others."""
    speaker = acts[place].speaker
    for earlier in range(place, max(place - _MOST_ACTS_SEARCHED, -1), -1):
        if acts[earlier].speaker != speaker:
            break
        if (start := acts[earlier].start) is not None:
            return start
    return None


def find_questions(dialogue: Dialogue) -> list[Exchange]:
    """Questions asked in a row are one item, unless they get answers of their own."""
    acts, replies = dialogue.utterances, _replies(dialogue)
    found: list[Exchange] = []
    for run in _runs(acts, [place for place, act in enumerate(acts) if group_of(act.label) == "question"]):
        items, waiting = [], []
        for place in run:
            waiting.append(place)
            if place in replies:
                items.append(Exchange(acts, waiting, replies[place]))
                waiting = []
        if items:
            items[-1].asked += waiting
        found += items or [Exchange(acts, run, [])]
    return found


def is_routine_question(question: Exchange) -> bool:
    """Whether it is rhetorical, or only runs the conversation."""
    acts = question.acts
    if not question.replies and _talks_on(acts, question.asked[-1]):
        return True
    return all(is_routine("question", acts[place]) for place in question.asked)


def find_actions(dialogue: Dialogue) -> Iterator[tuple[Exchange, bool]]:
    """Requests, offers, commitments and accepted suggestions, each with whether it is routine.

    Like acts in a row are one item. A commitment that is quoted as a reply is no item of its own.
    """
    acts, replies = dialogue.utterances, _replies(dialogue)
    routine = {}
    for place, act in enumerate(acts):
        if group_of(act.label) == "action":
            own = [acts[reply] for reply in replies.get(place, ())]
            accepted = any(r.label == "agreement" or group_of(r.label) == "action" for r in own)
            if accepted or act.label not in _SUGGESTIONS:
                routine[place] = is_routine("action", act, own[0] if own else None)

    def alike(first: int, second: int) -> bool:
        same = (acts[first].label, routine[first]) == (acts[second].label, routine[second])
        return same and second == first + 1

    quoted: set[int] = set()
    for run in _runs(acts, list(routine), alike):
        item = Exchange(acts, run, sorted(reply for place in run for reply in replies.get(place, ())))
        if acts[run[0]].label == "commitment" and quoted.issuperset(run):
            continue
        said = [place for quote in item.quoted_replies() for place in quote]
        # Whatever is met with a real commitment was a real request.
        met = any(acts[place].label == "commitment" and not routine[place] for place in said)
        if met or not routine[run[0]]:
            quoted.update(said)
        yield item, routine[run[0]] and not met


def _replies(dialogue: Dialogue) -> dict[int, list[int]]:
    replies: dict[int, list[int]] = {}
    for place, act in enumerate(dialogue.utterances):
        if act.responds_to is not None:
            replies.setdefault(act.responds_to, []).append(place)
    return replies


def _runs(
    acts: list[Utterance], places: list[int], alike: Callable[[int, int], bool] | None = None
) -> list[list[int]]:
    runs: list[list[int]] = []
    for place in places:
        if acts[place].label in _LISTENING:
            continue
        if runs and _keeps_floor(acts, runs[-1][-1], place) and (not alike or alike(runs[-1][-1], place)):
            runs[-1].append(place)
        else:
            runs.append([place])
    return runs


def _keeps_floor(acts: list[Utterance], first: int, second: int) -> bool:
    speaker = acts[first].speaker
    if acts[second].speaker != speaker or second - first - 1 > _MOST_ACTS_BETWEEN:
        return False
    return all(
        act.responds_to is None and (act.speaker == speaker or act.label in _LISTENING)
        for act in acts[first + 1 : second]
    )


def _talks_on(acts: list[Utterance], place: int) -> bool:
    speaker, words = acts[place].speaker, 0
    for act in acts[place + 1 : place + _MOST_ACTS_SEARCHED]:
        if act.speaker == speaker:
            words += act.text.count(" ") + 1
            if words >= _RHETORICAL_WORDS:
                return speaker is not None
        elif act.label not in _LISTENING:
            break
    return False
