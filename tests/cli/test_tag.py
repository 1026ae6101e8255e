import csv
import datetime
import json
import os
import resource
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import spacy
from python_calamine import CalamineWorkbook
from spacy.tokens import DocBin
from xlsxwriter import Workbook

from spacy_posdar import catalogue
from spacy_posdar.labels import glossary

CALL = "Ann: Do you live in town?\nBo: No. I moved out last year.\nAnn: Uh-huh.\n"
TEXTS = ["Do you live in town?", "No.", "I moved out last year.", "Uh-huh."]


def rows_of(text):
    return [json.loads(line) for line in text.splitlines()]


def csv_rows(path, **options):
    with open(path, encoding="utf-8-sig", newline="") as stream:
        return list(csv.reader(stream, **options))


def test_jsonl_has_one_row_an_utterance(posdar, save):
    result = posdar("tag", save("call.txt", CALL), "--format", "jsonl", "--model", "conversation")
    rows = rows_of(result.stdout)
    assert [(row["index"], row["text"]) for row in rows] == list(enumerate(TEXTS))
    assert [row["speaker"] for row in rows] == ["Ann", "Bo", "Bo", "Ann"]
    assert list(rows[0].items()) == [
        ("dialogue", "call"),
        ("index", 0),
        ("speaker", "Ann"),
        ("text", TEXTS[0]),
        ("act", "yes_no_question"),
        ("group", "question"),
        ("confidence", pytest.approx(0.75, abs=0.25)),
        ("start", None),
        ("end", None),
        ("responds_to", None),
    ]
    assert result.stderr == ""


def test_the_default_is_a_plain_table_of_standard_input(posdar):
    shown = posdar("tag", input=CALL).stdout
    assert shown.splitlines()[1].split()[:3] == ["speaker", "act", "conf"]
    assert [line[shown.splitlines()[1].index("text") :] for line in shown.splitlines()[2:]] == TEXTS
    assert "\x1b" not in shown


def test_times_follow_a_sentence_across_cues(posdar, save):
    cues = [
        (1, "<v Ann>Do you live"),
        (3, "<v Ann>in town?"),
        (5, "<v Bo>No."),
        (7, "<v Bo>I moved out last year."),
    ]
    save(
        "call.vtt",
        "WEBVTT\n" + "".join(f"\n00:0{at}.000 --> 00:0{at + 1}.000\n{text}\n" for at, text in cues),
    )
    rows = rows_of(posdar("tag", "call.vtt", "-f", "jsonl").stdout)
    assert [(row["text"], row["start"], row["end"]) for row in rows] == list(zip(TEXTS, (1, 5, 7), (4, 6, 8)))


def test_segment_lines_takes_each_turn_whole(posdar):
    rows = rows_of(posdar("tag", "-", "-f", "jsonl", "--segment", "lines", input=CALL).stdout)
    assert [row["text"] for row in rows] == [line.split(": ")[1] for line in CALL.splitlines()]


def test_the_format_follows_the_suffix(posdar, save):
    save("call.txt", CALL)
    for suffix in ("jsonl", "CSV", "tsv", "xlsx", "html", "spacy"):
        assert posdar("tag", "call.txt", "-o", f"new/out.{suffix}").stdout == ""
    rows = rows_of(Path("new/out.jsonl").read_text())
    sheet = (
        CalamineWorkbook.from_path("new/out.xlsx").get_sheet_by_index(0, load_merged_cells=False).to_python()
    )
    for table in (csv_rows("new/out.CSV"), csv_rows("new/out.tsv", delimiter="\t"), sheet):
        assert table[0] == list(rows[0])
        assert [cells[3:5] for cells in table[1:]] == [[row["text"], row["act"]] for row in rows]
    assert TEXTS[2] in Path("new/out.html").read_text("utf-8")
    (doc,) = DocBin().from_disk("new/out.spacy").get_docs(spacy.blank("en").vocab)
    assert [(act._.speaker, act.label_) for act in doc._.dialogue_acts] == [
        (r["speaker"], r["act"]) for r in rows
    ]
    assert doc.user_data["dialogue"] == "call"


def test_a_table_keeps_its_rows_order_ids_and_columns(posdar, save):
    table = [
        ["Call ID", "Speaker", "Text", "Act", "Note"],
        ["007", "Ann", "Do you live in town?", "mine", "-1.5"],
        ["008", "Cy", "Thank you very much.", "", ""],
        ["007", "Bo", "", "", "silent"],
        ["007", "Bo", "No.  I moved out\nlast year.", "", "café"],
    ]
    with open("in.csv", "w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows(table)
    posdar("tag", "in.csv", "-o", "out.csv", "--model", "conversation")
    written = csv_rows("out.csv")
    assert [row[:5] for row in written] == table
    assert written[0][5:] == ["posdar_act", "posdar_group", "posdar_confidence", "index", "responds_to"]
    assert written[1][5:7] == ["yes_no_question", "question"]
    assert [bool(row[5]) for row in written[1:]] == [True, True, False, True]
    assert len(rows_of(posdar("tag", "in.csv", "-f", "jsonl").stdout)) == 3


def test_a_workbook_keeps_the_types_of_its_cells(posdar):
    day = datetime.date(2026, 3, 1)
    with Workbook("in.xlsx", {"default_date_format": "yyyy-mm-dd", "strings_to_formulas": False}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["who", "said", "day", "score", "done", "code", "call"])
        sheet.write_row(1, 0, ["Ann", "=Is it ready?", day, 2.5, True, "007", 12])
    posdar("tag", "in.xlsx", "-o", "out.xlsx", "--speaker-column", "who", "--text-column", "said")
    header, row = (
        CalamineWorkbook.from_path("out.xlsx").get_sheet_by_index(0, load_merged_cells=False).to_python()
    )
    assert header[6:] == ["call", "act", "group", "confidence", "index", "responds_to"]
    assert row[:7] == ["Ann", "=Is it ready?", day, 2.5, True, "007", 12]
    posdar("tag", "in.xlsx", "-o", "out.csv", "--text-column", "said")
    assert csv_rows("out.csv")[1][:7] == ["Ann", "'=Is it ready?", "2026-03-01", "2.5", "True", "007", "12"]


def test_several_files_in_one_output_keep_apart_and_survive_a_bad_one(posdar, save):
    save("in/a/call.txt", CALL)
    save("in/b/call.txt", CALL)
    save("in/broken.json", '{"segments": [')
    save("in/sheet.csv", "dialogue,speaker,text\n7,Ann,No. I moved out last year.\n")
    result = posdar("tag", "in", "in/a/call.txt", "-o", "all.csv", status=1)
    assert [row[0] for row in csv_rows("all.csv")[1:]] == 4 * ["a/call.txt"] + 4 * ["b/call.txt"] + [
        "sheet.csv#7"
    ]
    assert result.stderr.count("\n") == 1 and "broken.json" in result.stderr


@pytest.mark.parametrize(("language", "warned"), [("de", True), ("en", False), ("english", False)])
def test_another_language_gets_a_warning(posdar, save, language, warned):
    save("talk.json", json.dumps({"language": language, "segments": [{"start": 0, "end": 1, "text": "Ja."}]}))
    result = posdar("tag", "talk.json")
    assert ("talk.json" in result.stderr and "'de'" in result.stderr) if warned else result.stderr == ""
    assert "Ja." in result.stdout


def test_a_saved_pipeline_tags_as_the_bundled_model_does(posdar):
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    nlp.add_pipe("dialogue_act_tagger", name="acts", config={"pretrained": "meeting"})
    nlp.to_disk("mine")
    own, bundled = (
        rows_of(posdar("tag", "-f", "jsonl", "--segment", "lines", "--model", model, input=CALL).stdout)
        for model in ("mine", "meeting")
    )
    assert own == bundled
    assert {row["act"] for row in own} <= {entry.label for entry in glossary("meeting")}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("missing.txt -o kept.csv", ["missing.txt"]),
        ("broken.json -o kept.csv", ["broken.json", "line 2"]),
        ("latin.txt -o kept.csv", ["latin.txt", "encoding"]),
        ("broken.json latin.txt --model nowhere", ["nowhere"]),
        ("kept.csv --text-column words", ["kept.csv", "words"]),
        ("kept.csv -o ./kept.csv", ["kept.csv", "input"]),
        (". -o kept.csv", ["kept.csv", "input"]),
        (". -o .", ["among their inputs"]),
        ("kept.csv -o out.pdf", ["out.pdf", "--format"]),
        ("kept.csv -o latin.txt/out.csv", ["latin.txt"]),
        ("kept.csv --scheduler tcp://127.0.0.1:1 --workers 2", ["not both"]),
        ("kept.csv --input-format morse", ["morse"]),
        ("kept.csv --encoding morse", ["morse"]),
        ("empty", ["empty", "no transcripts"]),
    ],
)
def test_bad_input_gets_one_line_and_changes_no_file(posdar, save, arguments, words):
    files = [
        save("kept.csv", "speaker,text\nAnn,Hello.\n"),
        save("broken.json", '{"segments":\n[}'),
        save("latin.txt", "Ann: Café?".encode("cp1252")),
    ]
    before = {path.name: path.read_bytes() for path in files}
    os.mkdir("empty")
    (line,) = posdar("tag", *arguments.split(), status=1).stderr.splitlines()
    assert line.startswith("error: ") and all(word in line for word in words)
    assert {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()} == before


@pytest.mark.parametrize("arguments", ["cals -o out/", "cals -o out --workers 2", "calls -o out -m cals"])
def test_a_mistyped_name_leaves_no_output_folder(posdar, save, arguments):
    save("calls/a.txt", CALL)
    (line,) = posdar("tag", *arguments.split(), status=1).stderr.splitlines()
    assert line.startswith("error: cals: ") and not os.path.exists("out")


def test_an_encoding_can_be_named(posdar, save):
    save("latin.txt", "Ann: Café?".encode("cp1252"))
    assert "Café?" in posdar("tag", "latin.txt", "--encoding", "cp1252").stdout


def test_a_closed_pipe_is_quiet(save):
    command = [sys.executable, "-m", "spacy_posdar", "tag", save("call.txt", CALL)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def test_the_sample_transcripts_lose_no_words(posdar, shared):
    for name, dialogues, speakers, words, *_ in csv_rows(
        shared / "transcripts/expected.tsv", delimiter="\t", quoting=csv.QUOTE_NONE
    )[1:]:
        rows = rows_of(posdar("tag", shared / "transcripts" / name, "-f", "jsonl").stdout)
        assert len({row["dialogue"] for row in rows}) == int(dialogues), name
        assert len({row["speaker"] for row in rows} - {None}) == int(speakers), name
        assert sum(len(row["text"].split()) for row in rows) == pytest.approx(int(words), rel=0.01), name


def test_an_unreadable_time_is_a_warning(posdar, save):
    table = save("a.csv", "text,at\nHello.,2m\nBye.,soon\n")
    result = posdar("tag", table, "--start-column", "at", "--format", "jsonl")
    assert [row["start"] for row in rows_of(result.stdout)] == [120, None]
    assert result.stderr.startswith(f"warning: {table}, dialogue 'a', row 3: 'soon' is not a time")


def test_links_stand_in_every_output(posdar, save, linking):
    save("call.txt", CALL)
    for name in ("out.jsonl", "out.csv", "out.txt", "out.spacy"):
        posdar("tag", "call.txt", "-o", name, "-m", linking)
    assert [row["responds_to"] for row in rows_of(Path("out.jsonl").read_text())] == [None, 0, None, 2]
    assert [row[9] for row in csv_rows("out.csv")] == ["responds_to", "", "0", "", "2"]
    assert Path("out.txt").read_text().splitlines()[-1].split()[-3:] == ["3", "2", "Uh-huh."]
    (doc,) = DocBin().from_disk("out.spacy").get_docs(spacy.blank("en").vocab)
    assert doc._.dialogue_acts[3]._.responds_to.text == TEXTS[2]
    live = rows_of(posdar("tag", "--live", "-f", "jsonl", "-m", linking, input=CALL).stdout)
    assert [row["responds_to"] for row in live] == [None, 0, None, 2]
    assert "#3 to 2" in posdar("tag", "--live", "-m", linking, input=CALL).stdout


def test_a_tables_rows_are_cut_only_when_asked_and_keep_their_columns(posdar, save, linking):
    lines = [f"{n},{line.replace(': ', ',')},q{n}" for n, line in enumerate(CALL.splitlines())]
    save("in.csv", "\n".join(["index,speaker,text,queue", *lines]))
    posdar("tag", "in.csv", "-o", "whole.csv", "-m", linking)
    assert [",".join(row[:4]) for row in csv_rows("whole.csv")[1:]] == lines
    posdar("tag", "in.csv", "-o", "cut.csv", "-m", linking, "--segment", "auto")
    header, *rows = csv_rows("cut.csv")
    assert header[4:] == ["act", "group", "confidence", "posdar_index", "posdar_responds_to"]
    assert [row[:5] + row[7:] for row in rows] == [
        ["0", "Ann", TEXTS[0], "q0", "ask", "0", ""],
        ["1", "Bo", TEXTS[1], "q1", "reply", "1", "0"],
        ["1", "Bo", TEXTS[2], "q1", "tell", "2", ""],
        ["2", "Ann", TEXTS[3], "q2", "hear", "3", "2"],
    ]


def test_the_fields_of_several_files_reach_one_output(posdar, save):
    save("in/a.csv", "speaker,text,queue\nAnn,Hello.,billing\n")
    messages = [{"role": "user", "content": "Thanks.", "id": "m1", "confidence": "high"}]
    save("in/b.jsonl", json.dumps({"agent_id": 7, "messages": messages}))
    for suffix in ("jsonl", "csv", "spacy", "txt"):
        posdar("tag", "in", "-o", f"out.{suffix}")
    first, second = rows_of(Path("out.jsonl").read_text())
    assert list(first.items())[10:] == [("queue", "billing")]
    assert list(second.items())[10:] == [("agent_id", 7), ("id", "m1"), ("input_confidence", "high")]
    assert [row[10:] for row in csv_rows("out.csv")] == [
        ["queue", "agent_id", "id", "input_confidence"],
        ["billing", "", "", ""],
        ["", "7", "m1", "high"],
    ]
    docs = DocBin().from_disk("out.spacy").get_docs(spacy.blank("en").vocab)
    assert [(doc.user_data["fields"], *doc.user_data["act_fields"]) for doc in docs] == [
        ({}, {"queue": "billing"}),
        ({"agent_id": 7}, {"id": "m1", "confidence": "high"}),
    ]
    assert "a.csv  [queue=billing]" in Path("out.txt").read_text()


def test_one_output_is_the_same_with_any_number_of_workers(posdar, save):
    rows = "".join(f"{number},Ann,Is order {number} ready?\n" for number in range(500))
    save("big.csv", f"dialogue,speaker,text\n{rows}")
    for number in range(450):
        save(f"in/{number}.txt", f"Ann: Is order {number} ready?\nBo: No.")
    for source, lines in (("big.csv", 501), ("in", 901)):
        one, two = (posdar("tag", source, "-f", "csv", "--workers", count).stdout for count in (1, 2))
        assert one == two and one.count("\n") == lines


def test_a_doubt_is_one_line_and_speakers_settle_it(posdar, save):
    save("visit.txt", "Ann: What do I take?\nBo: Two things.\nAspirin: Twice a day.\nAnn: Fine.\nBo: Good.\n")
    (line,) = posdar("tag", "visit.txt").stderr.splitlines()
    assert "Aspirin" in line and "--speakers" in line
    result = posdar("tag", "visit.txt", "--speakers", "Ann,Bo", "-f", "jsonl")
    assert {row["speaker"] for row in rows_of(result.stdout)} == {"Ann", "Bo"}
    assert "Aspirin:" in result.stdout and result.stderr == ""


def test_the_warning_names_a_model_that_knows_the_language(posdar, save, monkeypatch):
    german = replace(catalogue.models()["meeting"], name="deutsch", languages=["de"])
    monkeypatch.setitem(catalogue.models(), "deutsch", german)
    save("talk.json", json.dumps({"language": "de", "segments": [{"start": 0, "end": 1, "text": "Ja."}]}))
    advised = posdar("tag", "talk.json").stderr.rpartition("use --model ")[2].strip()
    assert "de" in catalogue.models()[advised].languages


@pytest.mark.parametrize("output", ["out.xlsx", "out.spacy", "out.html", "out/"])
def test_a_name_that_is_not_utf8_is_tagged_with_one_line(posdar, save, output):
    save(os.fsdecode(b"in/caf\xe9.txt"), CALL)
    said = posdar("tag", "in", "-o", output).stderr
    assert said.count("not UTF-8") == 1 and os.path.exists(output)
    assert rows_of(posdar("tag", "in", "-f", "jsonl").stdout)[0]["dialogue"] == "caf\\xe9.txt"


@pytest.mark.parametrize("calls", [1, 100])
@pytest.mark.parametrize("output", ["out.xlsx", "out.csv"])
def test_no_room_for_the_output_is_one_line(posdar, save, output, calls):
    save("call.txt", CALL * calls)
    posdar("tag", "call.txt")  # Whatever loading writes is written now.
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (200, limits[1]))
    try:
        result = posdar("tag", "call.txt", "-o", output, status=1)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert result.stderr == f"error: {output}: File too large\n" and os.listdir() == ["call.txt"]
