import json
import os
import shutil
import subprocess
import sys

from samples import ROOT, save_bert


def test_the_general_workflow_runs_in_one_go(shared, tmp_path):
    """At a small size, in a copy of the project that has no weights."""
    for name in ("spacy_posdar", "scripts", "configs", "assets/talk", "assets/everyday"):
        shutil.copytree(ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns("*.safetensors"))
    shutil.copy(ROOT / "project.yml", tmp_path)
    sizes = {"dialogues": 12, "teacher_steps": 2, "taught_words": 1500, "student_steps": 2}
    values = sizes | {"archives": shared, "transformer": save_bert(tmp_path / "bert", width=128, layers=3)}
    environment = os.environ | {"PYTHONPATH": str(tmp_path), "OMP_NUM_THREADS": "1"}

    def run(*command):
        done = subprocess.run(
            [sys.executable, "-m", *command], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    printed = run(
        "spacy",
        "project",
        "run",
        "general",
        ".",
        *(f"--vars.{name}={value}" for name, value in values.items()),
    )
    assert "next-speaker rule" in printed
    for name in ("general-large", "general", "live"):
        folder = tmp_path / "spacy_posdar" / "pretrained" / name / "tagger"
        assert (folder / "weights.safetensors").exists()
        assert json.loads((folder / "meta.json").read_text())["component"]["temperature"] > 0
