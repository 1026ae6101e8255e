import csv
import json

import pytest
import spacy
from samples import as_text, labels, made_up
from spacy.tokens import DocBin

from spacy_posdar.doc.gold import dialogue_of
from spacy_posdar.records import Dialogue, Utterance
from spacy_posdar.training import fitting
from spacy_posdar.training.splitting import split

HEADER = "dialogue,speaker,text,label\n"


def write_table(path, seeds, change=lambda said: said):
    with open(path, "w", newline="") as file:
        rows = [(seed, *change(said)) for seed in seeds for said in made_up(seed)]
        csv.writer(file).writerows([HEADER.strip().split(","), *rows])


@pytest.fixture(autouse=True)
def few_steps(monkeypatch):
    monkeypatch.setattr(fitting, "_steps", lambda words: 40)


def test_train_then_load_evaluate_and_tag(posdar, tmp_path):
    def typed(said):
        return said[0], said[1], "" if said[1] == "Is it far?" else f"My {said[2]}"

    write_table("coded.csv", range(20), typed)
    write_table("test.csv", range(50, 55), typed)
    assert "held-out rows, trained from scratch" in posdar("train", "coded.csv", "-o", "model").stdout
    assert "no other weights" in (tmp_path / "model" / "README.md").read_text()
    nlp = spacy.load(tmp_path / "model")
    assert labels(nlp(as_text(made_up(70)))) == [f"My {label}" for *_, label in made_up(70)]
    scores = json.loads(posdar("evaluate", "test.csv", "--model", "model", "--json").stdout)
    assert (scores["accuracy"], scores["macro_f1"], scores["kappa"]) == (1, 1, 1)
    assert scores["rows"] == sum(
        text != "Is it far?" for seed in range(50, 55) for _, text, _ in made_up(seed)
    )
    row = json.loads(posdar("tag", "-", "-m", "model", "-f", "jsonl", input="A: Thank you.").stdout)
    assert (row["act"], row["group"]) == ("My thanks", None)


def test_a_start_from_bundled_weights_carries_their_licence_and_replaces_an_earlier_model(posdar, tmp_path):
    write_table("coded.csv", range(12))
    posdar("train", "coded.csv", "--dev", "coded.csv", "-o", "model", "--start", "scratch")
    posdar("train", "coded.csv", "--dev", "coded.csv", "-o", "model", "--start", "conversation")
    assert "CC BY-NC-SA" in (tmp_path / "model" / "README.md").read_text()
    nlp = spacy.load(tmp_path / "model")
    assert "CC BY-NC-SA" in nlp.meta["license"]
    assert labels(nlp("A: Could we leave early?")) == ["question"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["coded.csv", "model"]


@pytest.mark.parametrize(
    ("asks", "tells", "options", "lang"),
    [("¿Tiene billetes?", "Quiero viajar mañana.", [], "xx"), ("你好吗", "我很好", ["--lang", "zh"], "zh")],
)
def test_other_languages(posdar, save, tmp_path, asks, tells, options, lang):
    save("t.csv", HEADER + "".join(f"{n},A,{asks},q\n{n},B,{tells},s\n" for n in range(10)))
    posdar("train", "t.csv", "-o", "model", *options)
    nlp = spacy.load(tmp_path / "model")
    assert (nlp.lang, labels(nlp(f"A: {asks}\nB: {tells}"))) == (lang, ["q", "s"])


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ("1,A,Hi.,\n", [], "t.csv: every cell of the label column is blank"),
        ("1,A,Hi.,a\n1,A,Bye.,b\n", [], "t.csv: 2 labelled rows are too few"),
        ("1,A,Hi.,a\n" * 20, [], "t.csv: expected 2 to 500 different labels to train on, got 1"),
        ("1,A,Hi.,a\n1,A,Bye.,b\n" * 9, ["--lang", "nonsense"], "--lang nonsense"),
        ("1,A,Hi.,a\n1,A,Bye.,b\n" * 9, ["-o", "."], "holds more than an earlier model"),
    ],
)
def test_bad_training_input(posdar, save, tmp_path, rows, options, message):
    save("t.csv", HEADER + rows)
    assert message in posdar("train", "t.csv", "-o", "model", *options, status=1).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["t.csv"]


def test_evaluating_the_bundled_model(posdar, save):
    rows = "1,A,Do you live in town?,yes_no_question\n1,B,No.,no_answer\n1,B,I moved out last year.,mine\n1,A,Oh.,\n"
    save("t.csv", HEADER + rows)
    result = posdar("evaluate", "t.csv", "--json", "-m", "conversation")
    scores = json.loads(result.stdout)
    assert (scores["rows"], scores["accuracy"], scores["kappa"]) == pytest.approx((3, 2 / 3, 4 / 7))
    assert scores["confusion"] == {
        "labels": ["yes_no_question", "no_answer", "mine", "statement"],
        "matrix": [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0, 1], [0, 0, 0, 0]],
    }
    assert "lacks 1 of its labels ('mine')" in result.stderr
    assert "accuracy 0.667" in posdar("evaluate", "t.csv", "-m", "conversation").stdout
    save("own.csv", HEADER + "1,A,Hi.,mine\n")
    assert "none of this file's labels" in posdar("evaluate", "own.csv", status=1).stderr


def test_convert_loses_no_word_and_invents_no_speaker(posdar, save, tmp_path):
    save("t.csv", HEADER + '1,,Status: fine,a\n1,"chair, or so",Bo: hello,\n1,,Right.,b\n')
    posdar("convert", "t.csv", "-o", "all.spacy")
    (doc,) = DocBin().from_disk(tmp_path / "all.spacy").get_docs(spacy.blank("en").vocab)
    said = [(act.speaker, act.text, act.label) for act in dialogue_of(doc).utterances]
    assert said == [(None, "Status: fine", "a"), ("A", "Bo: hello", None), (None, "Right.", "b")]
    write_table("coded.csv", range(20))
    posdar("convert", "coded.csv", "-o", "corpus")
    assert [len(DocBin().from_disk(tmp_path / "corpus" / f"{name}.spacy")) for name in ("train", "dev")] == [
        17,
        3,
    ]


def test_too_few_dialogues_are_split_at_their_ends():
    said = [Utterance("A", str(number), "a") for number in range(20)]
    train, dev = split([Dialogue("1", said), Dialogue("2", said)])
    assert [dialogue.utterances for dialogue in train + dev] == [said[:17], said[:17], said[17:], said[17:]]
