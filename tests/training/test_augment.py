import re

import numpy as np
import pytest

from spacy_posdar.models.excerpt import Excerpt
from spacy_posdar.records import Utterance
from spacy_posdar.scoring import calibration_error
from spacy_posdar.training.augment import as_sentence, build_augmenter_v1, fluent, unpunctuated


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


def spoken(texts, **options):
    return Excerpt([Utterance("A", text) for text in texts], **options)


def texts_of(excerpt):
    return [act.text for act in excerpt.utterances]


def test_excerpts_keep_every_target_and_link_with_its_text_and_forget_their_place():
    whole = spoken(map(str, range(50)), before=7, total=99, targets=np.arange(50)[:, None])
    for number in range(2, 50):
        whole.utterances[number].responds_to = number - 2
    excerpts = build_augmenter_v1(excerpts=1, anonymous=1)(whole)
    assert [text for part in excerpts for text in texts_of(part)] == texts_of(whole)
    for part in excerpts:
        size = len(part.utterances)
        assert part.targets[:, 0].tolist() == list(map(int, texts_of(part)))
        assert [act.responds_to for act in part.utterances] == [None, None, *range(size)][:size]
        assert (part.before, part.total, {act.speaker for act in part.utterances}) == (0, 0, {None})


def test_calibration_error():
    right = np.array([1] * 9 + [0] + [1] * 8 + [0] * 2)
    assert calibration_error(np.array([0.9] * 10 + [0.6] * 10), right) == pytest.approx(0.1)


def test_lead_ins_open_long_utterances_only():
    texts = ["We left at ten, I think.", "I'm sure that it was ten.", "Right.", "But it was later than that."]
    changed = texts_of(build_augmenter_v1(lead_ins=1)(spoken(texts))[0])
    assert re.fullmatch(r"(And|But|So)[,…]? \w+, we left at ten, I think\.", changed[0])
    assert changed[1].endswith(f", {texts[1]}")
    assert changed[2:] == texts[2:]


def test_abbreviations_put_a_full_stop_inside_an_utterance():
    for text in texts_of(build_augmenter_v1(abbreviations=1)(spoken(["We asked Lopez for help."] * 40))[0]):
        assert re.fullmatch(r"We asked .*\. .*for help\.", text)
        assert "Lopez" in text


def test_split_turns_and_bare_ends_imitate_typed_chat():
    (changed,) = build_augmenter_v1(split_turns=1, bare_ends=1)(spoken(["It is late."] * 30))
    closes = [*changed.opens_turn()[1:], True]
    assert sum(closes) > 3
    assert texts_of(changed) == ["It is late" if last else "It is late." for last in closes]
