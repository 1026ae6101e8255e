"""A low-rank adapter on a transformer, with all three heads."""

import shutil

import pytest
import spacy
import torch
from samples import MODEL, TEXT, acts, as_text, confidences, links, made_up, tiny, train
from transformers import BertModel

from spacy_posdar.errors import InputError
from spacy_posdar.models import bases
from spacy_posdar.models.excerpt import Excerpt
from spacy_posdar.nn.adapter import LowRank
from spacy_posdar.pipeline.tagger import tagger_of
from spacy_posdar.records import Utterance

CPU = torch.device("cpu")


@pytest.fixture(scope="module")
def trained(tiny_bert, tmp_path_factory):
    folder = tmp_path_factory.mktemp("adapter")
    overrides = {
        f"{MODEL}.transformer": str(shutil.copytree(tiny_bert, folder / "base")),
        f"{MODEL}.frozen_layers": 1,
        f"{MODEL}.bfloat16": False,
        "training.max_steps": 150,
        "training.optimizer.learn_rate.initial_rate": 0.02,
        "training.optimizer.learn_rate.warmup_steps": 2,
    }
    train("general-large.cfg", folder, tiny() | overrides, whole_turns=True)
    shutil.rmtree(folder / "base")
    return folder / "model-last"


@pytest.fixture(scope="module")
def adapted(trained):
    return spacy.load(trained)


def test_a_saved_pipeline_needs_no_base_and_has_learnt_all_three_tasks(adapted):
    doc = adapted("A: We moved here in May. Is it far?\nB: Yeah. Thank you.")
    assert [act[1:] for act in acts(doc)] == [
        ("We moved here in May.", "statement"),
        ("Is it far?", "question"),
        ("Yeah.", "answer"),
        ("Thank you.", "thanks"),
    ]
    assert links(doc) == [("Yeah.", "Is it far?")]


def test_bytes_hold_the_base_too(adapted, tagging):
    assert confidences(tagging().from_bytes(adapted.to_bytes())(TEXT)) == confidences(adapted(TEXT))


def test_only_the_adapter_learns(adapted, tiny_bert):
    tuned = tagger_of(adapted).network.embedding.transformer.encoder.layer
    start = BertModel.from_pretrained(tiny_bert).encoder.layer
    assert tuned[0].output.dense.weight.equal(start[0].output.dense.weight)
    assert tuned[1].output.dense.frozen.weight.equal(start[1].output.dense.weight)
    assert tuned[1].output.dense.up.any()


def test_neither_names_nor_neighbours_nor_threads_matter(adapted):
    threads, long = torch.get_num_threads(), as_text(made_up(0, 90))
    torch.set_num_threads(2)
    try:
        docs = list(adapted.pipe(["", long, TEXT.replace("Ann", "Dr. Who"), "A: " + "far " * 900]))
    finally:
        torch.set_num_threads(threads)
    assert confidences(docs[1]) == pytest.approx(confidences(adapted(long)), abs=1e-5)
    assert confidences(docs[2]) == pytest.approx(confidences(adapted(TEXT)), abs=1e-5)


def test_windows_are_bounded_and_every_word_finds_its_pieces(adapted):
    encoder = tagger_of(adapted).model.attrs["encoder"]
    turns = [
        Utterance(speaker, text + " [SEP]", turn=turn)
        for turn, (speaker, text, _) in enumerate(made_up(0, 90))
    ]
    windows = encoder.encode([Excerpt(turns)] * 2, CPU).table
    assert len(windows.pieces) > 4
    assert max(map(len, windows.pieces)) <= encoder.window + 2
    pieces = [piece for ids, own in zip(windows.pieces, windows.own) for piece in ids[own].tolist()]
    words = [
        encoder.tokenizer.decode(pieces[first : last + 1]).replace(" ", "") for first, last in windows.words.T
    ]
    assert words == [word.lower() for turn in turns * 2 for word in turn.text.split()]


def test_side_by_side_gradients_equal_autograds(adapted):
    tagger = tagger_of(adapted)
    turns = [Utterance(speaker, text, turn=turn) for turn, (speaker, text, _) in enumerate(made_up(1, 60))]
    windows = tagger.model.attrs["encoder"].encode([Excerpt(turns)], CPU).table._replace(workers=2)
    module = tagger.network.embedding
    weights = [weight for weight in module.parameters() if weight.requires_grad]
    read = [module.transformer(torch.as_tensor(ids[None])).last_hidden_state[0] for ids in windows.pieces]
    states = torch.cat([own[part] for own, part in zip(read, windows.own)])
    expected = torch.autograd.grad(states[windows.words].sum(0)[:, 0].square().sum(), weights)
    module(windows)[:, 0].square().sum().backward()
    torch.testing.assert_close([weight.grad for weight in weights], list(expected), atol=1e-3, rtol=1e-3)


def test_merging_changes_nothing_and_follows_training():
    layer, inputs = LowRank(torch.nn.Linear(4, 3), 2), torch.randn(1, 5, 4)
    for _ in range(2):
        torch.nn.init.normal_(layer.up)
        learning = layer(inputs)
        with torch.no_grad():
            torch.testing.assert_close(layer(inputs), learning)


def test_a_base_with_other_weights_is_refused(trained, tmp_path):
    copy = shutil.copytree(trained, tmp_path / "copy")
    with (copy / "dialogue_act_tagger" / "base" / "model.safetensors").open("ab") as file:
        file.write(b" ")
    with pytest.raises(InputError, match="not the transformer that the model was trained on"):
        spacy.load(copy)


def test_a_download_is_announced_and_its_failure_says_what_to_do(monkeypatch, capsys, tmp_path):
    def offline(*_, **__):
        raise OSError("no network")

    monkeypatch.setattr("huggingface_hub.snapshot_download", offline)
    base = {"name": "some/model", "bytes": 499_000_000}
    with pytest.raises(InputError, match=r"some/model: the download failed.*POSDAR_BASE_MODEL"):
        bases.find_base(base)
    assert "Downloading some/model (499 MB)" in capsys.readouterr().err
    monkeypatch.setenv("POSDAR_BASE_MODEL", str(tmp_path))
    assert bases.find_base(base) == tmp_path


def test_no_kernel_is_fetched_from_the_hub(adapted):
    assert not tagger_of(adapted).network.embedding.transformer.use_kernels
