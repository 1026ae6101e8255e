import json
import subprocess
import sys

import pytest

from spacy_posdar import catalogue


def test_each_line_is_answered_before_the_next_is_read():
    command = [sys.executable, "-m", "spacy_posdar", "tag", "--live", "-f", "jsonl", "-m", "conversation"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        rows = []
        for line in ("Ann: Do you live in town?", "Bo: No.", "I moved out last year."):
            print(line, file=process.stdin, flush=True)
            rows.append(json.loads(process.stdout.readline()))
    assert process.returncode == 0
    assert [(row["index"], row["speaker"], row["act"]) for row in rows] == [
        (0, "Ann", "yes_no_question"),
        (1, "Bo", "no_answer"),
        (2, "Bo", "statement"),
    ]


def test_text_stays_text_in_the_table(posdar):
    shown = posdar("tag", "--live", "--segment", "lines", input="A: Where\x1b[2J is it?\n\n").stdout
    assert shown.endswith("Where\\x1b[2J is it?\n")


def test_the_live_model_gives_a_file_the_labels_that_it_gives_live(posdar):
    call = "Ann: Do you live in town?\nBo: No.\nAnn: Oh.\n"
    whole, pushed = (
        [json.loads(row) for row in posdar("tag", *way, "-f", "jsonl", input=call).stdout.splitlines()]
        for way in (["--model", catalogue.DEFAULT_LIVE], ["--live"])
    )
    assert len(whole) == 3 and whole == [pytest.approx(row, abs=1e-3) for row in pushed]


def test_what_live_cannot_do_is_refused(posdar):
    assert "standard input" in posdar("tag", "--live", "call.txt", status=1).stderr
    assert "nowhere: not " in posdar("tag", "--live", "-m", "nowhere", status=1).stderr
    assert "table or jsonl" in posdar("tag", "--live", "-f", "html", status=1).stderr
    assert "forward-only" in posdar("tag", "--live", "-m", "meeting", status=1).stderr


def test_the_lines_before_a_bad_byte_are_tagged(posdar):
    result = posdar("tag", "--live", input=b"A: Hello.\nB: Thanks.\nA: caf\xe9\n", status=1)
    assert [line.split()[-1] for line in result.stdout.splitlines()] == ["Hello.", "Thanks."]
    assert "line 3" in result.stderr and "--encoding" in result.stderr


def test_times_and_speakers_are_read_as_in_a_file(posdar):
    call = "[00:04] Ann: Is it ready?\nBo (1:02:03): Yes.\n[1:02:05] Aspirin: twice.\n[1:02:09] At 10:30.\n"
    options = ("-f", "jsonl", "--segment", "lines", "--speakers", "Ann,Bo")
    rows = map(json.loads, posdar("tag", "--live", *options, input=call).stdout.splitlines())
    assert [(row["start"], row["speaker"], row["text"]) for row in rows] == [
        (4, "Ann", "Is it ready?"),
        (3723, "Bo", "Yes."),
        (3725, "Bo", "Aspirin: twice."),
        (3729, "Bo", "At 10:30."),
    ]
