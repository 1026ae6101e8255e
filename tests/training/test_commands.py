"""spaCy's own commands, as typed, on the shipped configs."""

import shutil

import pytest
import spacy
from samples import MODEL, ROOT, TEXT, acts, examples, made_up, tiny, train, write_corpus
from spacy.cli import app
from typer.testing import CliRunner

CONFIGS = sorted(path.name for path in (ROOT / "configs").glob("*.cfg"))


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs `spacy` in a folder where the corpus steps have run."""
    shutil.copytree(ROOT / "configs", tmp_path / "configs")
    monkeypatch.chdir(tmp_path)
    for corpus in ("swda", "talk"):
        (folder := tmp_path / "corpus" / corpus).mkdir(parents=True)
        for number, split in enumerate(["train", "dev", "written", "voice"]):
            write_corpus(folder / f"{split}.spacy", range(120 * number, 120 * number + (110, 8)[number > 0]))

    def run(*arguments):
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == 0, result.output

    return run


def test_the_papers_config_trains_with_no_paths_given(command):
    command("train", "configs/perel.cfg", "-o", "out", "--training.max_steps", 1)
    assert acts(spacy.load("out/model-last")(TEXT))


@pytest.mark.parametrize("config", CONFIGS)
def test_debug_config_and_data(command, config, tiny_bert):
    small = {"transformer.cfg": f"--{MODEL}.tok2vec.name", "general-large.cfg": f"--{MODEL}.transformer"}
    overrides = [small[config], tiny_bert] if config in small else []
    command("debug", "config", f"configs/{config}", *overrides)
    command("debug", "data", f"configs/{config}", *overrides)


@pytest.mark.parametrize("config", ["perel.cfg", "conversation.cfg", "general.cfg"])
def test_a_trained_model_resumes_training(config, tmp_path):
    nlp = train(config, tmp_path, tiny() | {"training.max_steps": 2})
    optimizer, batch = nlp.resume_training(), examples(nlp, [made_up(0)])
    optimizer.learn_rate = 0.02
    losses = [nlp.update(batch, sgd=optimizer)["dialogue_act_tagger"] for _ in range(15)]
    assert losses[-1] < losses[0] / 2


@pytest.mark.parametrize("seeds", [range(50, 74), range(23)])
def test_a_checkpoint_of_another_corpus_is_refused(tmp_path, seeds):
    overrides = tiny() | {"training.max_steps": 4, "training.optimizer.checkpoint_every": 2}
    overrides["paths.checkpoint"] = str(tmp_path / "checkpoint.safetensors")
    train("conversation.cfg", tmp_path, overrides)
    other = {"paths.train": write_corpus(tmp_path / "other.spacy", seeds)}
    with pytest.raises(ValueError, match="checkpoint is of another model or corpus"):
        train("conversation.cfg", tmp_path, overrides | other)
