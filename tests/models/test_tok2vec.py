import sys

import pytest
import spacy
from samples import MODEL, TEXT, TINY, accuracy, as_text, confidences, examples, made_up, tiny, train
from spacy.util import fix_random_seed, registry
from transformers import BertModel

CNN = {
    "@architectures": "spacy.HashEmbedCNN.v2",
    "width": 32,
    "depth": 1,
    "embed_size": 200,
    "window_size": 1,
    "maxout_pieces": 2,
    "subword_features": False,
    "pretrained_vectors": None,
}


def fit(nlp, steps=50, **options):
    fix_random_seed(0)
    batch = examples(nlp, map(made_up, range(12)))
    nlp.initialize(lambda: batch)
    optimizer = registry.optimizers.get("spacy_posdar.Adam.v1")(learn_rate=0.02, **options)
    for _ in range(steps):
        nlp.update(batch, sgd=optimizer)
    return nlp


def with_tok2vec(tok2vec, upstream=None):
    nlp = spacy.blank("en")
    if upstream:
        nlp.add_pipe(upstream[0], config={"model": upstream[1]})
    nlp.add_pipe("dialogue_act_tagger", config={"segment": "lines", "model": TINY | {"tok2vec": tok2vec}})
    return nlp


def test_the_transformer_config_trains_saves_and_ignores_names_and_neighbours(tiny_bert, tmp_path):
    overrides = {
        f"{MODEL}.tok2vec.name": tiny_bert,
        f"{MODEL}.tok2vec.frozen_layers": 0,
        f"{MODEL}.tok2vec.get_spans.window": 40,
        f"{MODEL}.tok2vec.get_spans.stride": 20,
        "training.max_steps": 80,
        "training.optimizer.learn_rate.initial_rate": 0.03,
        "training.optimizer.learn_rate.warmup_steps": 2,
    }
    nlp = train("transformer.cfg", tmp_path, tiny() | overrides)
    assert accuracy(nlp) > 0.9
    tuned = nlp.get_pipe("dialogue_act_tagger").model.layers[0].layers[0].transformer
    start = BertModel.from_pretrained(tiny_bert)
    assert not tuned.encoder.layer[0].output.dense.weight.equal(start.encoder.layer[0].output.dense.weight)
    assert tuned.embeddings.word_embeddings.weight.equal(start.embeddings.word_embeddings.weight)
    docs = list(nlp.pipe(["", as_text(made_up(0, 90)), TEXT.replace("Ann", "Dr. Who"), "A: " + "far " * 900]))
    assert [len(doc._.dialogue_acts) for doc in docs] == [0, 90, 3, 1]
    assert confidences(docs[2]) == pytest.approx(confidences(nlp(TEXT)), abs=1e-5)


def test_each_lower_layer_learns_more_slowly(tiny_bert):
    windows = {"@misc": "spacy_posdar.utterance_windows.v1"}
    nlp = with_tok2vec(
        {"@architectures": "spacy_posdar.Transformer.v1", "name": tiny_bert, "get_spans": windows}
    )
    fit(nlp, steps=1, transformer_rate_scale=0.5, layer_decay=0.1)
    tuned = nlp.get_pipe("dialogue_act_tagger").model.layers[0].layers[0].transformer
    # Adam's first step moves a weight by its rate.
    moved = [
        (after.output.dense.weight - before.output.dense.weight).abs().max().item()
        for after, before in zip(tuned.encoder.layer, BertModel.from_pretrained(tiny_bert).encoder.layer)
    ]
    assert moved == pytest.approx([0.001, 0.01], rel=0.01)


@pytest.mark.parametrize("tied", [False, True])
def test_words_that_start_from_a_transformer_learn_and_save_without_it(tiny_bert, tied):
    nlp = spacy.blank("en")
    nlp.add_pipe("dialogue_act_tagger", config={"segment": "lines", "model": TINY | {"embed_width": 8}})
    nlp.config["initialize"]["after_init"] = {
        "@callbacks": "spacy_posdar.word_vectors.v1",
        "transformer": tiny_bert,
        "tied": tied,
    }
    assert accuracy(fit(nlp)) > 0.95
    saved = spacy.blank("en")
    saved.add_pipe("dialogue_act_tagger", config={"segment": "lines"})
    saved.from_bytes(nlp.to_bytes())
    assert confidences(saved(TEXT)) == pytest.approx(confidences(nlp(TEXT)), abs=1e-5)


def test_windows_hold_whole_utterances_and_cover_the_doc():
    doc = spacy.blank("en")(as_text(made_up(0, 40)) + "\nA: " + "far " * 70)
    (windows,) = registry.misc.get("spacy_posdar.utterance_windows.v1")(window=30, stride=15)([doc])
    assert {token.i for window in windows for token in window} == set(range(len(doc)))
    assert max(map(len, windows)) <= 30
    assert all(window[-1].text in ".?" or window.text.endswith("far far") for window in windows)


def test_a_cnn_stands_in_the_same_slot(tmp_path):
    nlp = fit(with_tok2vec(CNN))
    nlp.to_disk(tmp_path)
    assert accuracy(spacy.load(tmp_path)) > 0.95


def test_a_shared_tok2vec_is_trained_and_missed_when_disabled():
    nlp = fit(with_tok2vec({"@architectures": "spacy.Tok2VecListener.v1", "width": 32}, ("tok2vec", CNN)))
    assert accuracy(nlp) > 0.95
    with pytest.raises(ValueError, match="no tok2vec output"):
        nlp(TEXT, disable=["tok2vec"])


def test_a_shared_transformer_is_missed_when_disabled(tiny_bert):
    listener = {
        "@architectures": "spacy-transformers.TransformerListener.v1",
        "pooling": {"@layers": "reduce_mean.v1"},
    }
    nlp = fit(with_tok2vec(listener, ("transformer", {"name": tiny_bert})), steps=2)
    assert len(nlp(TEXT)._.dialogue_acts) == 3
    with pytest.raises(ValueError, match="no transformer output"):
        nlp(TEXT, disable=["transformer"])


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "spacy_transformers.layers.transformer_model", None)
    with pytest.raises(ImportError, match="'transformers' extra"):
        registry.architectures.get("spacy_posdar.Transformer.v1")(name="any", get_spans=None)
