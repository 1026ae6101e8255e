from collections import Counter
from functools import cache

import pytest

from spacy_posdar.corpora import CORPORA


@pytest.fixture(scope="module")
def read(shared):
    return cache(lambda name: CORPORA[name].read(shared / "corpora" / CORPORA[name].archive.filename))


@pytest.mark.parametrize(
    ("name", "dialogues", "utterances", "labels"),
    [
        ("swda", [1003, 112, 19], [174_255, 18_135, 4078], 41),
        ("swda-spoken", [1003, 112, 19], [191_398, 20_043, 4414], 41),
        ("ami", [98, 20, 20], [77_435, 16_404, 15_845], 15),
        ("mrda-basic", [51, 11, 11], [75_067, 15_383, 15_064], 5),
        ("mrda-general", [51, 11, 11], [75_067, 15_383, 15_064], 12),
        ("mrda-full", [51, 11, 11], [75_067, 15_383, 15_064], 52),
    ],
)
def test_counts(read, name, dialogues, utterances, labels):
    splits = [read(name)[split] for split in ("train", "dev", "test")]
    assert [len(split) for split in splits] == dialogues
    assert len({dialogue.id for split in splits for dialogue in split}) == sum(dialogues)
    assert [sum(len(dialogue.utterances) for dialogue in split) for split in splits] == utterances
    assert len({u.label for split in splits for dialogue in split for u in dialogue.utterances}) == labels


def test_spoken_order_labels_the_same_words_as_swda_does(read):
    same_words = same_label = total = 0
    for merged, spoken in zip(read("swda")["dev"], read("swda-spoken")["dev"]):
        total += len(merged.utterances)
        acts = [Counter((u.speaker, u.text, u.label) for u in d.utterances) for d in (merged, spoken)]
        same_label += (acts[0] & acts[1]).total()
        same_words += (Counter(merged) & Counter(spoken)).total()
    assert same_words / total > 0.88
    assert same_label / same_words > 0.999
