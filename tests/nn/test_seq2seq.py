"""The network against the paper's equations 1 to 7, written out one step at a time."""

import math
import random

import numpy as np
import pytest
import torch

from spacy_posdar.models.excerpt import Excerpt, make_batch
from spacy_posdar.models.lexicon import Lexicon
from spacy_posdar.nn import encoder, gru, products
from spacy_posdar.nn.encoder import Embedding
from spacy_posdar.nn.products import has_bfloat16
from spacy_posdar.nn.seq2seq import Hyperparameters, Seq2Seq
from spacy_posdar.records import Utterance

LABELS = 5
LEXICON = Lexicon(hashed_rows=8, affixes=[], spellings={}, words=list("abcdef"))
CPU = torch.device("cpu")


def cell(layer, direction, x, h):
    weight = layer.input_weight.view(layer.directions, 3, layer.width, -1)[direction]
    x_n, x_r, x_z = weight @ x + layer.input_bias.view(layer.directions, 3, -1)[direction]
    h_r, h_z, h_n = (h @ layer.state_weight[direction]).chunk(3)
    r, z = torch.sigmoid(x_r + h_r), torch.sigmoid(x_z + h_z)
    n = torch.tanh(x_n + r * (h_n + layer.state_bias[direction]))
    return (1 - z) * n + z * h


def bigru(layer, inputs):
    """Each step's two states, and the two final ones."""
    passes = []
    for direction, sequence in enumerate([inputs, inputs[::-1]]):
        states = [torch.zeros(layer.width)]
        for x in sequence:
            states.append(cell(layer, direction, x, states[-1]))
        passes.append(states[1:])
    ahead, behind = passes
    return [torch.cat(pair) for pair in zip(ahead, behind[::-1])], torch.cat([ahead[-1], behind[-1]])


def position(name, i, length, d):
    base = {"absolute": 10000, "relative": length}.get(name)
    waves = [(math.sin, math.cos)[k % 2](i / base ** ((k - k % 2) / d)) for k in range(d if base else 0)]
    return torch.tensor(waves)


def transcription(net, talk, use_gold):
    def embed(word):
        return net.embedding.weight[LEXICON.encode([Excerpt([Utterance(None, word)])], CPU).table[0]].sum(0)

    settings, decoder = net.settings, net.decoder
    u = [
        bigru(net.word_gru, [embed(word) for word in act.text.split()])[1] for act in talk.utterances
    ]  # eq. 1
    h_enc, final = bigru(net.utterance_gru, u)  # eq. 2
    W = torch.cat([decoder.output.T, net.output.weight], 1)
    h_dec, label, rows = net.bridge(final), LABELS, []
    for i, h in enumerate(h_enc):
        h_dec = cell(decoder.gru, 0, decoder.embedding[label], h_dec)  # eq. 3, 4
        h_pos = position(
            settings.position, talk.before + i + 1, talk.total or len(u), settings.position_width
        )
        logits = W @ torch.cat([h_dec, h, h_pos])  # eq. 7
        rows.append(torch.log_softmax(logits.relu() if settings.relu else logits, 0))  # eq. 6
        label = rows[-1].argmax()
        if use_gold:  # where there is none, the label that tagging would give stands in
            label = (
                talk.targets[i] if talk.targets[i].any() else transcription(net, talk, False)[i]
            ).argmax()
    return torch.stack(rows)


def build(position="relative", relu=False, previous_label="predicted", bfloat16=False):
    torch.manual_seed(0)
    settings = Hyperparameters(
        6, 5, 7, 4, position, 6, 0.0, False, False, relu, previous_label, False, bfloat16
    )
    net = Seq2Seq(settings, LABELS, Embedding(LEXICON.word_rows, LEXICON.hashed_rows, 6), 6)
    for weight in net.parameters():
        torch.nn.init.normal_(weight, std=0.6)
    return net


def random_talks(seed):
    rng = random.Random(seed)
    talks = []
    for length in (4, 1, 9, 4):
        texts = [" ".join(rng.choices("abcdefg", k=rng.choice([1, 1, 2, 7]))) for _ in range(length)]
        targets = np.eye(LABELS)[[rng.randrange(LABELS) for _ in texts]]
        talks.append(Excerpt([Utterance(None, text) for text in texts], targets=targets))
    talks[0].before, talks[0].total = 10, 40
    return talks


def run(net, talks, is_train):
    words = LEXICON.encode(talks, CPU)
    with torch.set_grad_enabled(is_train):
        return net.train(is_train)(make_batch(talks, words, is_train=is_train)).labels.log_softmax(1)


def gradients(net, outputs):
    weights = torch.randn(outputs.shape, generator=torch.Generator().manual_seed(1))
    return torch.autograd.grad((outputs * weights).sum(), list(net.parameters()))


@pytest.mark.parametrize("words_at_once", [4096, 5])
@pytest.mark.parametrize("relu", [False, True])
@pytest.mark.parametrize("name", ["none", "absolute", "relative"])
def test_tagging(name, relu, words_at_once, monkeypatch):
    monkeypatch.setattr(encoder, "WORDS_AT_ONCE", words_at_once)
    monkeypatch.setattr(products, "ONEDNN_FROM", words_at_once)
    monkeypatch.setattr(gru, "SIGMOID_FROM", words_at_once)
    monkeypatch.setattr(gru, "SLOTS_AT_ONCE", words_at_once)
    net, talks = build(name, relu), random_talks(1)
    expected = torch.cat([transcription(net, talk, False) for talk in talks])
    torch.testing.assert_close(run(net, talks, False), expected, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("onednn_from", [2**20, 40])
@pytest.mark.parametrize("relu", [False, True])
@pytest.mark.parametrize("previous_label", ["gold", "predicted"])
def test_training_outputs_and_gradients(previous_label, relu, onednn_from, monkeypatch):
    monkeypatch.setattr(products, "ONEDNN_FROM", onednn_from)
    net, talks = build(relu=relu, previous_label=previous_label), random_talks(2)
    talks[2].targets[-2] = 0
    expected = torch.cat([transcription(net, talk, previous_label == "gold") for talk in talks])
    outputs = run(net, talks, True)
    torch.testing.assert_close(outputs, expected, atol=1e-4, rtol=1e-4)
    torch.testing.assert_close(gradients(net, outputs), gradients(net, expected), atol=1e-3, rtol=1e-3)


@pytest.mark.skipif(not has_bfloat16(CPU), reason="this processor has no bfloat16")
def test_bfloat16_gradients_stay_close_and_tagging_stays_exact(monkeypatch):
    monkeypatch.setattr(products, "ONEDNN_FROM", 1)
    net, talks = build(previous_label="gold", bfloat16=True), random_talks(3)
    expected = torch.cat([transcription(net, talk, True) for talk in talks])
    for found, exact in zip(gradients(net, run(net, talks, True)), gradients(net, expected)):
        assert 0 < (found - exact).norm() < 0.05 * exact.norm()
    assert torch.equal(run(net, talks, False), run(build(), talks, False))
