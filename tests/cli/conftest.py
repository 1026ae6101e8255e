import json

import pytest
from typer.testing import CliRunner

from spacy_posdar.cli import app
from spacy_posdar.records import Utterance

KEYS = ("speaker", "turn", "text", "label", "responds_to")
ACTS = [
    ("Ann", 0, "Do you live in town?", "ask", None),
    ("Bo", 1, "No.", "reply", 0),
    ("Bo", 1, "I moved out last year.", "tell", None),
    ("Ann", 2, "Uh-huh.", "hear", 2),
]


@pytest.fixture
def posdar(tmp_path, monkeypatch):
    """Runs the command in this process, in an empty folder, and checks its exit status."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0, input=None):
        result = CliRunner().invoke(app, list(map(str, arguments)), input=input, catch_exceptions=False)
        assert result.exit_code == status, result.stderr
        return result

    return run


@pytest.fixture
def save(tmp_path):
    """Saves text under a name in the folder where `posdar` runs."""

    def save(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return save


@pytest.fixture
def excerpt():
    """One line of an excerpts file, and all that the `linking` model knows."""
    return json.dumps(
        {"source": "made-up", "dialogue": 1, "utterances": [dict(zip(KEYS, act)) for act in ACTS]}
    )


@pytest.fixture(scope="session")
def linking(tmp_path_factory):
    """The folder of a tiny forward-only model that has learnt the boundaries, labels and links of `ACTS`."""
    import spacy
    from samples import TINY
    from spacy.training import Example
    from thinc.api import Adam

    from spacy_posdar.doc.gold import make_gold_doc

    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("en")
    model = {**TINY, "boundaries": True, "links": True, "forward_only": True, "position": "none"}
    nlp.add_pipe(
        "dialogue_act_tagger", config={"model": {"@architectures": "spacy_posdar.Seq2Seq.v1", **model}}
    )
    gold = make_gold_doc(nlp, [Utterance(**dict(zip(KEYS, act))) for act in ACTS])
    examples, optimizer = [Example(nlp.make_doc(gold.text), gold)] * 4, Adam(0.02)
    nlp.initialize(lambda: examples)
    for _ in range(80):
        nlp.update(examples, sgd=optimizer)
    nlp.to_disk(folder := tmp_path_factory.mktemp("linking"))
    return folder
