import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared():
    """The folder that holds `corpora/` and `transcripts/`, which are not part of the project."""
    folder = os.environ.get("POSDAR_SHARED")
    if not folder:
        pytest.skip("POSDAR_SHARED does not name a folder with corpora/ and transcripts/")
    return Path(folder)


def _tagging(**config):
    import spacy

    nlp = spacy.blank("en")
    nlp.add_pipe("dialogue_act_tagger", config=config)
    return nlp


@pytest.fixture(scope="session")
def tagging():
    """Makes a pipeline with the bundled weights and this component config."""
    return _tagging


@pytest.fixture(scope="session")
def nlp():
    return _tagging()


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    from samples import save_bert

    return save_bert(tmp_path_factory.mktemp("bert"))
