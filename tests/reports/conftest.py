import pytest

from spacy_posdar.records import Dialogue, Utterance


@pytest.fixture(scope="session")
def tagged():
    """Makes a dialogue of acts from (speaker, text, act, confidence), five seconds apart, with no model."""

    def make(name, utterances):
        acts = [
            Utterance(speaker, text, act, [(0, 5.0 * index, 5.0 * index + 4)], confidence=confidence)
            for index, (speaker, text, act, confidence) in enumerate(utterances)
        ]
        return Dialogue(name, acts)

    return make
