import json
import subprocess
import sys
from dataclasses import replace
from importlib.metadata import version

import pytest

from spacy_posdar import catalogue
from spacy_posdar.labels import explain, glossary


@pytest.mark.parametrize("model", ["conversation", "meeting"])
def test_every_label_is_listed_with_its_definition(posdar, model):
    shown = posdar("labels", "--model", model).stdout
    for entry in glossary(model):
        assert f"{entry.label} ({entry.code})\n      {entry.definition}" in shown
    assert shown.count("Example:") == len(glossary(model))


def test_the_default_models_scheme_is_the_default(posdar):
    listed = [json.loads(line)["label"] for line in posdar("labels", "--jsonl").stdout.splitlines()]
    assert listed == [entry.label for entry in glossary(catalogue.models()[catalogue.DEFAULT].scheme)]


def test_iso_functions_are_shown_where_there_are_any(posdar):
    assert "ISO 24617-2: checkQuestion\n" in posdar("labels", "qc").stdout
    assert "ISO" not in posdar("labels", "fragment").stdout
    assert json.loads(posdar("labels", "qc", "--jsonl").stdout)["iso_functions"] == ["checkQuestion"]


def test_an_unknown_model_gets_the_known_ones(posdar):
    assert "meeting" in posdar("labels", "--model", "meetings2", status=1).stderr.partition("expected")[2]


def test_the_version_is_the_installed_one(posdar):
    assert posdar("--version").stdout == f"spacy-posdar {version('spacy-posdar')}\n"


def test_a_corpus_code_finds_its_label(posdar):
    entry = json.loads(posdar("labels", "qy", "--jsonl", "-m", "conversation").stdout)
    assert (entry["label"], entry["group"]) == ("yes_no_question", "question")
    assert entry["example"] == explain("qy", "conversation").example


def test_an_unknown_label_gets_the_nearest(posdar):
    assert "'backchannel'" in posdar("labels", "backchanel", status=1).stderr


@pytest.mark.parametrize("arguments", [["--help"], ["tag", "--help"], ["labels"], ["models"]])
def test_help_and_labels_load_no_model_library(arguments, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    command = [sys.executable, "-m", "spacy_posdar", *arguments]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "typer" in imported
    assert not imported & {"spacy", "torch", "thinc", "distributed"}


def test_models_are_listed_whether_installed_or_not(posdar, monkeypatch):
    absent = replace(
        catalogue.models()["meeting"], name="absent", links=True, install="Run pip install absent"
    )
    monkeypatch.setitem(catalogue.models(), "absent", absent)
    rows = {row["name"]: row for row in map(json.loads, posdar("models", "--jsonl").stdout.splitlines())}
    assert list(rows) == list(catalogue.models())
    assert [name for name, row in rows.items() if row["default"]] == [catalogue.DEFAULT]
    assert rows[catalogue.DEFAULT_LIVE]["live"] and not rows["absent"]["installed"]
    shown = [" ".join(line.split()) for line in posdar("models").stdout.splitlines()]
    assert "meeting 15 meeting en CC BY 4.0 no no yes" in shown
    assert "absent 15 meeting en CC BY 4.0 no yes no" in shown
    assert shown[-1].endswith("Run pip install absent")
