import pytest

from spacy_posdar.records import Dialogue, Utterance


@pytest.fixture(scope="session")
def talk():
    """Makes a linked dialogue from (speaker, text, label) and perhaps a link. Acts last 4 s and start every 5."""

    def make(*said, id="talk", **fields):
        acts = [
            Utterance(
                speaker, text, label, [(0, 5.0 * place, 5.0 * place + 4)], responds_to=next(iter(link), None)
            )
            for place, (speaker, text, label, *link) in enumerate(said)
        ]
        return Dialogue(id, acts, fields=fields, linked=True)

    return make
