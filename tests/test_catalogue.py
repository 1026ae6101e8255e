import json
import shutil

import pytest
import spacy
from samples import TEXT, TINY, acts, examples, made_up

from spacy_posdar import LiveTagger, catalogue
from spacy_posdar.errors import InputError
from spacy_posdar.pipeline.tagger import tagger_of


@pytest.fixture
def entry_points(monkeypatch):
    """Lists the models afresh for this test."""
    catalogue.models.cache_clear()
    yield monkeypatch
    catalogue.models.cache_clear()


@pytest.mark.parametrize("name", catalogue.models())
def test_a_ready_model_is_small_has_a_card_and_is_as_it_says(name):
    info = catalogue.models()[name]
    assert sum(path.stat().st_size for path in info.folder.rglob("*") if path.is_file()) < 10_000_000
    assert info.licence in (info.folder / "README.md").read_text()
    description = json.loads((info.part("tagger") / "meta.json").read_text())["model"]
    settings = description["settings"]
    assert (info.forward_only, info.links) == (settings["forward_only"], settings.get("links", False))
    assert info.architecture == ("transformer" if "transformer" in description else "gru")


def test_another_distribution_adds_a_model_as_a_folder(entry_points, tmp_path, tagging):
    shutil.copytree(catalogue.models()["meeting"].folder, tmp_path / "their_models" / "theirs")
    (tmp_path / "their_models" / "__init__.py").touch()
    (info := tmp_path / "their_models-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: their-models\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[spacy_posdar_models]\nany = their_models\n")
    entry_points.syspath_prepend(tmp_path)
    catalogue.models.cache_clear()
    nlp = catalogue.load("theirs")
    expected = acts(tagging(pretrained="meeting")(TEXT))
    assert acts(nlp(TEXT)) == expected
    nlp.to_disk(tmp_path / "saved")
    shutil.rmtree(info)
    catalogue.models.cache_clear()
    assert "theirs" not in catalogue.models()
    assert acts(spacy.load(tmp_path / "saved")(TEXT)) == expected


def test_without_the_switchboard_distribution(entry_points, tagging, tmp_path):
    saved = tagging(pretrained="conversation")
    saved.to_disk(tmp_path)
    entry_points.setattr(catalogue, "entry_points", lambda group: [])
    catalogue.models.cache_clear()
    assert not any("NC" in info.licence for info in catalogue.models().values() if not info.install)
    for use in (
        lambda: tagging(pretrained="conversation")(TEXT),
        lambda: catalogue.load("conversation-live"),
    ):
        with pytest.raises(InputError, match=r"pip install \./switchboard"):
            use()
    assert acts(spacy.load(tmp_path)(TEXT)) == acts(saved(TEXT))
    assert LiveTagger().push("A", "Hello.")


def test_a_model_block_is_not_overridden_by_ready_weights(tagging):
    nlp = tagging(model=TINY)
    assert tagger_of(nlp).labels == ()
    with pytest.raises(ValueError, match="`model` block of its own, which is not trained yet"):
        nlp(TEXT)


@pytest.mark.parametrize("segment", ["auto", "lines"])
def test_a_tagger_trained_from_scratch_saves_an_open_segmenter_with_its_licence(tagging, tmp_path, segment):
    nlp = tagging(model=TINY, segment=segment)
    nlp.initialize(lambda: examples(nlp, [made_up(0)]))
    nlp.to_disk(tmp_path / "first")
    spacy.load(tmp_path / "first").to_disk(tmp_path / "second")
    folder = tmp_path / "second" / "dialogue_act_tagger"
    assert not (folder / "LICENCE.md").exists()
    assert "CC BY-SA 4.0" in (folder / "segmenter" / "LICENCE.md").read_text()
    assert (folder / "segmenter" / "weights.safetensors").exists()
