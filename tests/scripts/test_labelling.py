import json
import subprocess
import sys
from pathlib import Path

import pytest

from scripts.labelling.__main__ import main
from scripts.labelling.sheet import Line, Passage, Sheet
from spacy_posdar.corpora.excerpts import read_excerpts
from spacy_posdar.corpora.talk import sources
from spacy_posdar.corpora.talk.offsets import LABELS, read_labels

ROOT = Path(__file__).parents[2]
TURNS = [
    ("Ann", "Thanks, Sam, is it merged?"),
    ("Sam", 'No, "soon" is all I know. We could… Ship it, ship it.'),
    ("Ann", "Fine."),
]
CALL = sources.as_turns("ami", "call", TURNS)
LONG = sources.as_turns(
    "ami", "long", [("AB"[n % 2], f"Dr. Lee has item {n}. Is it so?") for n in range(100)]
)
BARE = sources.as_turns("dstc10", "0", [("AB"[n % 2], f"okay item {n} is next") for n in range(10)])
DIALOGUES = {dialogue.id: dialogue for dialogue in (CALL, LONG, BARE)}
ANSWER = '1: 1th|"is it"qy 2n>1b|"soon"s 3sg 4+ 5ag>4'


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sources, "read_sources", lambda *_: DIALOGUES.values())
    Path("assets/talk/labels").mkdir(parents=True)
    spans = [(0, 0, None), (1, 0, 25), (1, 26, 35), (1, 36, None), (2, 0, None)]
    lines = [Line(TURNS[turn][0], turn, start, TURNS[turn][1][start:end]) for turn, start, end in spans]
    Sheet(LABELS, [Passage(CALL.id, lines)]).save(Path("sheets/a01.txt"))


def answer(text, name="answers/a01.txt"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")
    return name


def collected(text):
    main(["collect", "sheets", answer(text), "--labels", "assets/talk/labels/a.txt", "--jsonl", "a.jsonl"])
    stored, with_text = (
        [(act.text, act.label, act.responds_to) for each in excerpts for act in each.utterances]
        for excerpts in (read_labels(Path("assets/talk/labels"), DIALOGUES), read_excerpts("a.jsonl"))
    )
    assert stored == with_text
    return stored


def test_answers_become_utterances_with_cuts_joins_and_links():
    assert collected(ANSWER) == [
        ("Thanks, Sam,", "thanks", None),
        ("is it merged?", "yes_no_question", None),
        ("No,", "no_answer", 1),
        ('"soon" is all I know.', "statement", None),
        ("We could… Ship it, ship it.", "suggestion", None),
        ("Fine.", "agreement", 4),
    ]


def test_a_line_can_join_with_its_start_only():
    acts = collected('1: 1qy 2n 3sg 4+|"ship it$"d 5ag>4a')
    assert acts[2:] == [
        ("We could… Ship it,", "suggestion", None),
        ("ship it.", "directive", None),
        ("Fine.", "agreement", 2),
    ]


@pytest.mark.parametrize(
    ("right", "wrong", "fault"),
    [
        ("3sg", "3zz", "zz is not a code"),
        ("3sg ", "", "no answer for line 3"),
        ("4+", "3+", "given twice"),
        ("5ag>4", "6ag", "1 to 5"),
        ("5ag>4", "5+", "starts a turn"),
        (">1b", ">1", "name its part"),
        (">1b", ">1c", "has no part c"),
        (">1b", ">1a", "only ag and rj"),
        (">1b", ">5", "not an earlier line"),
        ("5ag>4", "5ag>1b", "same speaker"),
        ('"soon"', '"later"', "starts no later part"),
        ("4+", '4+|"it"s', "more than once"),
        ("4+", "4+|ship", "cannot read"),
        ("1:", "2:", "a new excerpt's number"),
    ],
)
def test_a_fault_is_named_with_its_line_and_nothing_is_written(right, wrong, fault):
    with pytest.raises(SystemExit, match=rf"a01\.txt, line 1.*{fault}"):
        collected(ANSWER.replace(right, wrong))
    assert not Path("a.jsonl").exists()


def test_check_reports_every_fault_and_needs_no_spacy():
    name = Path(answer("1: 1zz 2s 3s>9")).resolve()
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "scripts.labelling",
        "check",
        Path("sheets").resolve(),
        name,
    ]
    log = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stderr
    assert log.count("line 1, excerpt 1: ") == 3
    assert not any(line.endswith(" spacy") for line in log.splitlines())


def test_agreement_scores_the_second_pass_against_the_first(capsys):
    answer(ANSWER)
    answer('1: 1th|"is it"qy 2s>1b 3sg 4+ 5ag', "second/a01.txt")
    main(["agreement", "sheets", "answers", "second"])
    # Of six utterances, "No," has another label, it and the next have other bounds, and one link of two is lost.
    assert "utterances 6, labels 83.3, macro F1 77.8, bounds 66.7, link F1 66.7" in capsys.readouterr().out


def sheets(prefix, *options, rare=(), unsure=()):
    with open("candidates.jsonl", "w") as file:
        for dialogue in (LONG, BARE):
            acts = [
                {
                    "text": part,
                    "label": "rejection" if turn in rare else "statement",
                    "confidence": 0.3 if turn in unsure else 0.9,
                }
                for turn, (_, text) in enumerate(dialogue)
                for part in text.split(" ", 1)
            ]
            source, name = dialogue.id.split("/")
            print(json.dumps({"source": source, "dialogue": name, "utterances": acts}), file=file)
    main(["sheets", "candidates.jsonl", f"sheets/{prefix}", "--count", "1", *options])
    return Sheet.load(Path(f"sheets/{prefix}01.txt")).passages


@pytest.mark.parametrize("reason", ["rare", "unsure"])
def test_sheets_favour_rare_acts_and_low_confidence(reason):
    (passage,) = sheets("b", "--lines", "15", "--quota", "dstc10=0", **{reason: range(50, 75)})
    assert {line.turn for line in passage.lines} <= set(range(50, 75))


def test_lines_are_cut_at_punctuation_and_without_any_by_the_model():
    first_lines = {passage.id: [line.text for line in passage.lines[:2]] for passage in sheets("b")}
    assert first_lines["dstc10/0"][0] == "okay"
    assert first_lines["ami/long"][1] == "Is it so?"


def test_nothing_labelled_or_on_another_sheet_is_chosen_again():
    options = ("--lines", "15", "--quota", "dstc10=0")
    (labelled,) = sheets("b", *options, rare=range(50, 75))
    text = "1: " + " ".join(f"{number + 1}s" for number in range(len(labelled.lines)))
    main(["collect", "sheets", answer(text, "answers/b01.txt"), "--labels", "assets/talk/labels/b.txt"])
    Path("sheets/b01.json").unlink()
    passages = [labelled, *sheets("c", *options, rare=range(50, 75)), *sheets("d", "--quota", "dstc10=0")]
    lines = [line for passage in passages for line in passage.lines]
    assert len(set(lines)) == len(lines) > 100
    assert all(15 <= len(passage.lines) <= 40 for passage in passages)
    with pytest.raises(SystemExit, match="exists"):
        sheets("c")
