import pytest

from spacy_posdar.labels import group_of
from spacy_posdar.records import Dialogue
from spacy_posdar.reports.rows import Tagged


@pytest.fixture(scope="session")
def tagged():
    """Makes results from (speaker, text, act, confidence), five seconds apart, with no model."""

    def make(name, utterances):
        rows = [
            {
                "dialogue": name,
                "index": index,
                "speaker": speaker,
                "text": text,
                "act": act,
                "group": group_of(act),
                "confidence": confidence,
                "start": 5.0 * index,
                "end": 5.0 * index + 4,
            }
            for index, (speaker, text, act, confidence) in enumerate(utterances)
        ]
        return Tagged(Dialogue(name, []), None, rows, [None] * len(rows))

    return make
