import csv
import io
import json
import os
import re
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from spacy_posdar.errors import InputError
from spacy_posdar.records import Dialogue, Utterance
from spacy_posdar.reports.output import OUTPUT_FORMATS, write
from spacy_posdar.reports.rows import COLUMNS, rows_of

CONTROLS = "\x1b]0;title\x07\x1b[2J\x9b31m\u202e\u2028[red]x[/red]"


class Terminal(io.BytesIO):
    def isatty(self):
        return True


def on_terminal(format, *results):
    stream = Terminal()
    OUTPUT_FORMATS[format].write(results, stream)
    return stream.getvalue().decode()


@pytest.fixture(autouse=True)
def colour_terminal(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "70")
    monkeypatch.delenv("NO_COLOR", raising=False)


def test_a_terminal_gets_colour_and_wrapped_aligned_text(tagged, monkeypatch):
    call = tagged(
        "call",
        [
            ("李明", "Is it ready?", "yes_no_question", 0.9),
            ("Bo", "It is nearly done, I hope, and soon.", "TODO", 0.456),
        ],
    )
    assert "\x1b[33myes_no_question" in on_terminal("table", call)
    monkeypatch.setenv("NO_COLOR", "1")
    assert on_terminal("table", call).splitlines() == [
        "call",
        "start    speaker  act              conf  text",
        "0:00:00  李明     yes_no_question  0.90  Is it ready?",
        "0:00:05  Bo       TODO             0.46  It is nearly done, I hope,",
        "                                         and soon.",
    ]


@pytest.mark.parametrize("format", ["table", "jsonl", "csv", "html"])
def test_a_terminal_is_sent_none_of_the_texts_controls(tagged, monkeypatch, format):
    monkeypatch.setenv("NO_COLOR", "1")
    shown = on_terminal(format, tagged(CONTROLS, [(CONTROLS, CONTROLS, CONTROLS, 0.5)]))
    assert not re.search("[\x1b\x07\x9b\u202e\u2028]", shown)
    assert "[red]x[/red]" in shown


def test_jsonl_gives_back_the_very_text(tagged):
    (line,) = on_terminal("jsonl", tagged("call", [("Zoë", CONTROLS, "other", 0.5)])).splitlines()
    assert json.loads(line)["text"] == CONTROLS and "Zoë" in line


def test_spreadsheets_run_no_formulas(tagged, tmp_path):
    texts = [
        "=1+1",
        "+cmd|x",
        "-2+3",
        "@SUM(A1)",
        " =1",
        "{=1}",
        "-2.5",
        "https://example.com",
        "007",
        "<r>x</r>",
    ]
    call = tagged("call", [("Ann", text, "other", 0.5) for text in texts])
    write([call], "csv", tmp_path / "out.csv")
    write([call], "xlsx", tmp_path / "out.xlsx")
    saved = (tmp_path / "out.csv").read_text("utf-8")
    assert saved.startswith("\ufeffdialogue,")
    assert [row["text"] for row in csv.DictReader(saved.splitlines())] == [
        f"'{text}" for text in texts[:5]
    ] + texts[5:]
    rows = (
        CalamineWorkbook.from_path(tmp_path / "out.xlsx")
        .get_sheet_by_index(0, load_merged_cells=False)
        .to_python()
    )
    assert [row[3] for row in rows[1:]] == texts
    assert not re.search(
        b"<f[ >]|<hyperlink", zipfile.ZipFile(tmp_path / "out.xlsx").read("xl/worksheets/sheet1.xml")
    )


def test_text_too_long_for_xlsx_is_refused_and_the_old_file_stays(tagged, tmp_path):
    (tmp_path / "out.xlsx").write_text("old")
    with pytest.raises(InputError, match=r"row 2.*32,767"):
        write([tagged("call", [("Ann", "a" * 40_000, "other", 0.5)])], "xlsx", tmp_path / "out.xlsx")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_replaced_file_keeps_its_permissions_and_its_link(tagged, tmp_path):
    private, link = tmp_path / "private.jsonl", tmp_path / "link.jsonl"
    private.touch(0o600)
    link.symlink_to(private)
    write([tagged("call", [("Ann", "Hi.", "opening", 0.5)])], "jsonl", link)
    assert json.loads(private.read_text())["text"] == "Hi."
    assert link.is_symlink() and private.stat().st_mode & 0o777 == 0o600


def test_a_named_pipe_is_written_to_not_replaced(tagged, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with open(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)) as reader:
        write([tagged("call", [("Ann", "Hi.", "opening", 0.5)])], "jsonl", tmp_path / "pipe")
        assert json.loads(reader.read())["text"] == "Hi."


NAMES = st.sets(
    st.sampled_from(["act", "Act", "input_act", "input_input_act", "id", "input_dialogue_id", "text"])
)


@settings(derandomize=True, deadline=None)
@given(NAMES, NAMES)
def test_no_field_is_lost_to_a_clash_of_names(own, shared):
    act = Utterance("Ann", "Hi.", "opening", fields={name: ("own", name) for name in own})
    (row,) = rows_of(Dialogue("call", [act], fields={name: ("shared", name) for name in shared}))
    assert (row["text"], row["act"]) == ("Hi.", "opening")
    assert len(set(list(row.values())[len(COLUMNS) :])) == len(own) + len(shared)
    assert all(row[name] == ("own", name) for name in own - {"act", "Act", "text"})


def test_fields_stay_exact_and_stay_text(tagged, tmp_path):
    call = tagged("call", [("Ann", "Hi.", "opening", 0.5), ("Bo", "Hi.", "opening", 0.5)])
    call.utterances[1].fields = {"=id": 2**60 + 1, "meta": {"tags": ["a"]}, "note": f"=1{CONTROLS}"}
    write([call], "xlsx", tmp_path / "out.xlsx")
    book = CalamineWorkbook.from_path(tmp_path / "out.xlsx")
    rows = book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert rows[2][10:12] == [str(2**60 + 1), '{"tags": ["a"]}']
    assert ",'=id," in on_terminal("csv", call) and ",'=1" in on_terminal("csv", call)
    assert "\x07" not in on_terminal("table", call) and "note==1" in on_terminal("table", call)
