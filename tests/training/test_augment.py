import re

import numpy as np
import pytest
from spacy_posdar.models.talk import Talk

from spacy_posdar.training.augment import as_sentence, build_augmenter_v1, fluent, unpunctuated
from spacy_posdar.training.calibrate import calibration_error


@pytest.mark.parametrize(
    ("change", "text", "expected"),
    [
        (unpunctuated, 'Uh-huh, it\'s "fine" -- no?', "uh-huh it's fine no"),
        (unpunctuated, "...", "..."),
        (fluent, "Um, I, I went to, uh, the the shop.", "I went to the shop."),
        (fluent, "Uh-huh.", "Uh-huh."),
        (fluent, "Uh,", "Uh,"),
        (as_sentence, "and then we went home,", "And then we went home."),
        (as_sentence, "and so,", "and so,"),
    ],
)
def test_rewriting(change, text, expected):
    assert change(text) == expected


def test_excerpts_keep_every_target_with_its_text_and_forget_their_place():
    talk = Talk([str(number) for number in range(50)], ["A"] * 50, 7, 99, np.arange(50)[:, None])
    excerpts = build_augmenter_v1(excerpts=1, anonymous=1)(talk)
    assert [text for part in excerpts for text in part.texts] == talk.texts
    for part in excerpts:
        assert part.targets[:, 0].tolist() == list(map(int, part.texts))
        assert (part.before, part.total, set(part.speakers)) == (0, 0, {None})


def test_calibration_error():
    scores = np.array([[0.9, 0.1]] * 10 + [[0.6, 0.4]] * 10)
    assert calibration_error(scores, np.array([0] * 9 + [1] + [0] * 8 + [1] * 2)) == pytest.approx(0.1)


def test_lead_ins_open_long_utterances_only():
    texts = ["We left at ten, I think.", "I'm sure that it was ten.", "Right.", "But it was later than that."]
    (talk,) = build_augmenter_v1(lead_ins=1)(Talk(texts, ["A"] * 4))
    assert re.fullmatch(r"(And|But|So)[,…]? \w+, we left at ten, I think\.", talk.texts[0])
    assert talk.texts[1].endswith(f", {texts[1]}")
    assert talk.texts[2:] == texts[2:]
