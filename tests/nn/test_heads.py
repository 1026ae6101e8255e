"""The one-pass network against plain loops."""

import random

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_posdar.models.excerpt import Excerpt, make_batch
from spacy_posdar.models.lexicon import Lexicon
from spacy_posdar.nn import encoder, packing
from spacy_posdar.nn.encoder import Embedding
from spacy_posdar.nn.heads import LINK_REACH, LinkHead
from spacy_posdar.nn.seq2seq import Hyperparameters, Seq2Seq
from spacy_posdar.records import Utterance

LEXICON = Lexicon(hashed_rows=8, affixes=[], spellings={}, words=list("abcdef"))


@settings(derandomize=True)
@given(st.lists(st.integers(1, 700), min_size=1, max_size=5))
def test_stretches_give_every_item_once_with_its_margins(lengths):
    items, sizes, own = packing.stretches(np.array(lengths))
    every = np.arange(sum(lengths))
    assert (every[items][own] == every).all()
    assert sizes.sum() == len(every[items])
    assert sizes.max() <= packing.STRETCH + 2 * packing.MARGIN
    sequences = np.arange(len(lengths)).repeat(lengths)[items]
    assert all(len(set(part)) == 1 for part in np.split(sequences, sizes.cumsum()[:-1]))


def tag(net, excerpts):
    with torch.no_grad():
        return net(make_batch(excerpts, LEXICON.encode(excerpts, torch.device("cpu")), is_train=False))


@pytest.mark.parametrize("words_at_once", [4096, 7])
def test_finding_the_cuts_equals_being_given_them(words_at_once, monkeypatch):
    monkeypatch.setattr(encoder, "WORDS_AT_ONCE", words_at_once)
    torch.manual_seed(0)
    sizes = Hyperparameters(
        6, 5, 7, 4, "relative", 6, 0, True, True, False, "predicted", False, False, True, True
    )
    net = Seq2Seq(sizes, 5, Embedding(LEXICON.word_rows, LEXICON.hashed_rows, 6), 6).eval()
    for weight in net.parameters():
        torch.nn.init.normal_(weight, std=0.6)
    rng = random.Random(0)
    dialogues = [
        [(rng.choice(["A", "B", None]), rng.choices("abcdef", k=rng.choice([1, 3, 9]))) for _ in range(turns)]
        for turns in (6, 1, 9)
    ]
    raw = [
        Excerpt(
            [Utterance(speaker, " ".join(words), turn=turn) for turn, (speaker, words) in enumerate(turns)],
            True,
        )
        for turns in dialogues
    ]
    found = tag(net, raw)
    assert 16 < found.starts.sum() < len(found.starts)
    starts, given = iter(found.starts), []
    for turns in dialogues:
        given.append(Excerpt([]))
        for turn, (speaker, words) in enumerate(turns):
            for word in words:
                if next(starts):
                    given[-1].utterances.append(Utterance(speaker, word, turn=turn))
                else:
                    given[-1].utterances[-1].text += " " + word
    for name in ("labels", "links"):
        alone = torch.cat([getattr(tag(net, [excerpt]), name) for excerpt in given])
        torch.testing.assert_close(getattr(found, name), alone, atol=1e-4, rtol=1e-4)


def test_link_logits():
    torch.manual_seed(0)
    head, inputs = LinkHead(5, width=4), torch.randn(30, 5)
    for weight in head.parameters():
        torch.nn.init.normal_(weight)
    speakers = np.random.default_rng(0).integers(3, size=30)
    positions = np.array([*range(20), *range(10)])
    none, queries, keys = head.project(inputs).split([1, 4, 4], 1)
    expected = torch.full((30, 1 + LINK_REACH), -torch.inf)
    expected[:, :1] = none
    for own in range(30):
        for back in range(1, min(positions[own], LINK_REACH) + 1):
            span = speakers[own - back : own + 1]
            if span[0] != span[-1]:
                between = min((span[1:] != span[:-1]).sum(), 5) * 3 + min((span[:-1] == span[-1]).sum(), 2)
                pair = queries[own] + keys[own - back] + head.distances[back - 1] + head.between[between]
                expected[own, back] = pair.relu() @ head.output
    torch.testing.assert_close(head(inputs, speakers, positions, None)[0], expected)


def test_a_link_that_cannot_be_made_adds_no_loss():
    logits = torch.zeros(4, 1 + LINK_REACH)
    logits[:, 2:] = -torch.inf
    loss = LinkHead.loss(logits, np.array([1, 2, LINK_REACH + 5, -1]))
    assert float(loss) == pytest.approx(np.log(2) / 4)
