"""Real talk teaches a voice agent's cues too, where a teacher's labels leave no doubt about them."""

from itertools import pairwise

from spacy_posdar.records import Dialogue, Utterance

_SURE = 0.8
_ASKING = {"yes_no_question", "check_question", "offer"}
_YES, _NO = {"yes_answer", "agreement"}, {"no_answer", "rejection"}
_QUESTIONS = {"wh_question", "yes_no_question", "choice_question", "non_understanding"}
_LISTENING = {"backchannel", "response_acknowledgement", "appreciation", "agreement"}
_TAKING_THE_FLOOR = _QUESTIONS | {"rejection", "directive", "statement", "check_question"}


def add_cues(acts: list[Utterance]) -> list[Utterance]:
    for before, turn in pairwise(Dialogue("", acts).by_turn()):
        prompt, labels, cues = before[-1], {act.label for act in turn}, {}
        words = sum(act.text.count(" ") + 1 for act in turn)
        if (
            prompt.speaker == turn[0].speaker
            or min(act.confidence or 0 for act in turn) < _SURE
            or words > 25
        ):
            continue
        if prompt.label in _ASKING:
            if labels & _YES and not labels & (_NO | {"other_answer", "hold"}):
                cues["confirms"] = "yes"
            elif labels & _NO and not labels & _YES:
                cues["confirms"] = "no"
            elif labels <= _QUESTIONS | {"other_answer", "hold"}:
                cues["confirms"] = "neither"
        elif prompt.label in ("statement", "opinion") and words <= 8:
            if labels <= _LISTENING:
                cues["interrupts"] = "go"
            elif labels & _TAKING_THE_FLOOR:
                cues["interrupts"] = "stop"
        turn[-1].fields = cues
    return acts
