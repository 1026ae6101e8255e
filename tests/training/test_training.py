import json

import pytest
import spacy
import torch
from samples import (
    ROOT,
    TEXT,
    TINY,
    accuracy,
    confidences,
    examples,
    labels,
    made_up,
    tiny,
    train,
    write_corpus,
)
from spacy.cli.evaluate import evaluate
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import fix_random_seed, load_config, registry

from spacy_posdar import position_encodings
from spacy_posdar.models.wrapper import network
from spacy_posdar.pipeline.base import NetworkPipe
from spacy_posdar.pipeline.gold import gold_excerpt

FAST = {"training.optimizer.learn_rate": 0.02, "training.max_epochs": 12, "training.eval_frequency": 70}
SCHEDULED = {
    "training.max_steps": 80,
    "training.optimizer.learn_rate.initial_rate": 0.03,
    "training.optimizer.learn_rate.warmup_steps": 2,
}


def untrained(dialogues, **model):
    fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("dialogue_act_tagger", config={"segment": "lines", "model": TINY | model})
    nlp.initialize(lambda: examples(nlp, dialogues))
    return nlp


def weights(nlp):
    module = network(nlp.get_pipe("dialogue_act_tagger").model)
    return torch.nn.utils.parameters_to_vector(module.parameters()).detach()


@pytest.mark.parametrize(
    ("name", "row"),
    [
        ("s2s", (64, 300, 300, 64, "none", 3.0, 0.4, 1e-3, 1e-5)),
        ("peabs", (512, 300, 300, 16, "absolute", 3.5, 0.5, 1e-3, 1e-6)),
        ("perel", (512, 300, 300, 128, "relative", 4.5, 0.5, 1e-3, 5e-6)),
    ],
)
def test_the_papers_configs_hold_table_2_and_train(name, row, tmp_path):
    config = load_config(ROOT / "configs" / f"{name}.cfg")
    model, optimizer = config["components"]["dialogue_act_tagger"]["model"], config["training"]["optimizer"]
    sizes = [model[f"{part}_width"] for part in ("embed", "word", "utterance", "decoder")]
    rest = optimizer["max_norm"], model["dropout"], optimizer["learn_rate"], optimizer["weight_decay"]
    assert (*sizes, model["position"], *rest) == row
    assert (model["position_width"], model["speakers"]) == (32, False)
    train(f"{name}.cfg", tmp_path, tiny() | FAST)
    evaluate(str(tmp_path / "model-last"), tmp_path / "dev.spacy", tmp_path / "scores.json")
    assert json.loads((tmp_path / "scores.json").read_text())["dialogue_act_acc"] > 0.95


@pytest.mark.parametrize("name", ["conversation", "conversation-live"])
def test_our_configs_learn_from_context(name, tmp_path):
    assert accuracy(train(f"{name}.cfg", tmp_path, tiny() | SCHEDULED)) > 0.95


@pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")
def test_training_on_a_gpu(tmp_path):
    try:
        nlp = train("perel.cfg", tmp_path, tiny() | FAST, gpu=0)
        assert weights(nlp).is_cuda
        assert accuracy(nlp) > 0.95
    finally:
        spacy.require_cpu()


def test_an_interrupted_run_resumes_to_the_same_weights(tmp_path, monkeypatch):
    plain = tiny() | SCHEDULED | {"training.max_steps": 12, "training.optimizer.checkpoint_every": 5}
    plain |= {f"components.dialogue_act_tagger.augmenter.{name}": 0.0 for name in AUGMENTATIONS}
    resumable = plain | {"paths.checkpoint": str(tmp_path / "checkpoint.safetensors")}
    whole = train("conversation.cfg", tmp_path / "whole", plain)
    update, calls = NetworkPipe.update, []

    def counted(pipe, batch, **options):
        if len(batch[0]):
            calls.append(None)
            if len(calls) == 8:
                raise KeyboardInterrupt
        return update(pipe, batch, **options)

    monkeypatch.setattr(NetworkPipe, "update", counted)
    with pytest.raises(KeyboardInterrupt):
        train("conversation.cfg", tmp_path / "resumed", resumable)
    resumed = train("conversation.cfg", tmp_path / "resumed", resumable)
    assert len(calls) == 8 + 13 - 5
    torch.testing.assert_close(weights(resumed), weights(whole))


AUGMENTATIONS = ["unpunctuate", "edit", "sentences", "anonymous", "excerpts", "forget_words", "lead_ins"]


def test_clipping_is_by_the_global_norm():
    nlp = untrained([made_up(0)])
    optimizer = registry.optimizers.get("spacy_posdar.Adam.v1")(max_norm=0.01)
    nlp.update(examples(nlp, [made_up(0)]), sgd=optimizer)
    (adam,) = optimizer._optimizers.values()
    first_moments = torch.cat([state["exp_avg"].ravel() for state in adam.state.values()])
    assert float(first_moments.norm()) == pytest.approx((1 - 0.9) * 0.01, rel=1e-3)


def test_the_rate_halves_after_each_plateau():
    steps = []
    for epochs in (2, 7):
        nlp = untrained([made_up(0)])
        plateau = registry.callbacks.get("spacy_posdar.plateau.v1")(patience=2)
        for epoch, score in enumerate([0.5, 0.6, 0.6, 0.55, 0.7, 0.6, 0.6][:epochs]):
            nlp.meta["performance"] = {"dialogue_act_acc": score}
            plateau(nlp, {"epoch": epoch})
        before = weights(nlp)
        nlp.update(examples(nlp, [made_up(0)]), sgd=registry.optimizers.get("spacy_posdar.Adam.v1")())
        steps.append(float((weights(nlp) - before).abs().max()))
    assert steps == pytest.approx([0.001, 0.00025], rel=0.01)


def test_unlabelled_utterances_are_context_and_add_no_loss():
    dialogues = [
        [("A", "Is it far?", None), ("B", "Yeah.", "answer")],
        [("A", "It is far.", None), ("B", "Yeah.", "backchannel")],
    ]
    nlp = untrained(dialogues * 2)
    batch = examples(nlp, dialogues)
    right = [doc._.dialogue_acts[1]._.dialogue_act_scores for doc in nlp.pipe(eg.text for eg in batch)]
    expected = -torch.tensor([right[0]["answer"], right[1]["backchannel"]]).log().mean()
    optimizer = nlp.create_optimizer()
    optimizer.learn_rate = 0.02
    assert nlp.update(batch, sgd=optimizer)["dialogue_act_tagger"] == pytest.approx(float(expected), abs=0.01)
    for _ in range(30):
        nlp.update(batch, sgd=optimizer)
    assert [labels(nlp(example.text))[1] for example in batch] == ["answer", "backchannel"]


def test_a_teachers_probabilities_are_learnt():
    nlp = untrained([[("A", "Yeah.", "yes"), ("A", "No.", "no")]])
    (example,) = examples(nlp, [[("A", "Yeah.", None)]])
    example.reference.spans["dialogue_acts"].attrs.update(targets=[[0.7, 0.3]], target_labels=["yes", "no"])
    optimizer = registry.optimizers.get("spacy_posdar.Adam.v1")(learn_rate=0.005)
    for _ in range(80):
        nlp.update([example], sgd=optimizer)
    assert confidences(nlp("A: Yeah.")) == pytest.approx([0.7], abs=0.02)


def test_a_window_keeps_its_place_in_the_dialogue(tmp_path):
    nlp = spacy.blank("en")
    reader = registry.readers.get("spacy_posdar.Windows.v1")(
        path=write_corpus(tmp_path / "a.spacy", [0]), tokens=16
    )
    talks = [
        gold_excerpt(example, ["answer", "backchannel", "question", "statement", "thanks"], "dialogue_acts")
        for example in reader(nlp)
    ]
    assert len(talks) > 1
    placed = {talk.before + number: act.text for talk in talks for number, act in enumerate(talk.utterances)}
    assert placed == {number: text for number, (_, text, _) in enumerate(made_up(0))}
    assert {talk.total for talk in talks} == {8}


def test_gold_tokens_may_differ_from_the_predicted_ones():
    nlp = untrained([made_up(0, 30)])
    reference = Doc(nlp.vocab, words=["Is it", "far?", "Yeah."])
    reference.spans["dialogue_acts"] = [
        reference.char_span(0, 10, "question"),
        reference.char_span(11, 16, "answer"),
    ]
    example = Example(nlp.make_doc("Is it far? Yeah."), reference)
    assert gold_excerpt(example, ["answer", "question"], "dialogue_acts", with_source=True).source[
        1
    ].tolist() == [[0, 4], [4, 6]]
    assert nlp.update([example])["dialogue_act_tagger"] > 0


def test_no_labels_and_unknown_labels_are_clear_errors():
    with pytest.raises(ValueError, match="none of the 1 training Docs has a label"):
        untrained([[("A", "Hi.", None)]])
    nlp = untrained([made_up(0)])
    with pytest.raises(
        ValueError, match=r"has the labels \['shout'\], which the tagger was not initialized with"
    ):
        nlp.update(examples(nlp, [[("A", "Hey!", "shout")]]))


def test_ones_own_position_encoding_is_used_and_saved(tmp_path):
    seen = []

    @position_encodings.register("share")
    def share(positions, lengths, width):
        seen.append((positions / lengths).tolist())
        return (positions / lengths)[:, None]

    nlp = untrained([made_up(0)], position="share")
    nlp.to_disk(tmp_path)
    assert confidences(spacy.load(tmp_path)(TEXT)) == confidences(nlp(TEXT))
    assert seen[-1] == pytest.approx([1 / 3, 2 / 3, 1])
