import optuna
import pytest
import spacy
from samples import MODEL
from spacy.cli.train import train
from spacy.util import dot_to_object, load_config

from scripts.study.models import CONFIGS
from scripts.tune import RANGES, tune
from spacy_posdar.errors import InputError

TINY = {name: own._replace(low=4, high=8) if "width" in name else own for name, own in RANGES.items()}


@pytest.fixture
def search(corpus_folder, tmp_path):
    def run(model="perel", output=tmp_path / "tuned.cfg", **options):
        return tune(
            CONFIGS / f"{model}.cfg", corpus_folder, output, **{"epochs": 1, "ranges": TINY} | options
        )

    return run


def test_a_search_resumes_and_writes_a_config_that_repeats_its_best_trial(search, corpus_folder, tmp_path):
    first = search(trials=1).trials[0]
    study = search(trials=2)
    assert len(study.trials) == 2 and study.trials[0] == first
    assert study.trials[1].params != first.params
    config, best = load_config(tmp_path / "tuned.cfg"), study.best_params
    model = dot_to_object(config, MODEL)
    assert model["word_width"] == model["utterance_width"] == best.pop("encoder_width")
    assert best.items() <= (model | config["training"]["optimizer"]).items() and len(best) == 7
    assert config["paths"] == {"train": "corpus/swda/train.spacy", "dev": "corpus/swda/dev.spacy"}
    paths = {f"paths.{split}": str(corpus_folder / f"{split}.spacy") for split in ("train", "dev")}
    train(tmp_path / "tuned.cfg", tmp_path, overrides=paths)
    score = spacy.util.load_meta(tmp_path / "model-best/meta.json")["performance"]["dialogue_act_acc"]
    assert score == pytest.approx(study.best_value)


def test_a_trial_far_behind_those_of_another_machine_is_pruned(search, tmp_path):
    shared = {"storage": f"sqlite:///{tmp_path}/shared.db", "epochs": 4}
    elsewhere = search(output=tmp_path / "elsewhere/tuned.cfg", trials=1, **shared)
    first = elsewhere.trials[0]
    perfect = optuna.trial.create_trial(
        params=first.params,
        distributions=first.distributions,
        value=1.0,
        intermediate_values=dict.fromkeys(range(5), 1.1),  # out of reach of any lucky draw
    )
    elsewhere.add_trials([perfect] * 4)
    last = search(trials=6, **shared).trials[-1]
    assert (last.number, last.state.name, last.last_step) == (5, "PRUNED", 2)


def test_another_model_gets_its_own_study_and_the_baseline_no_position_width(search):
    search(trials=1)
    (trial,) = search("s2s", trials=1).trials
    assert set(RANGES) - set(trial.params) == {"position_width"}


def test_bad_arguments_are_refused_before_any_trial(search, corpus_folder, tmp_path):
    for options, message in [
        ({"output": corpus_folder / "dev.spacy"}, "this is an input"),
        ({"output": tmp_path}, "this is a folder"),
        ({"storage": "no address"}, "--storage: cannot open"),
    ]:
        with pytest.raises(InputError, match=message):
            search(trials=1, **options)
