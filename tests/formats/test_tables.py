import io
import tracemalloc

import pytest
import xlsxwriter

from spacy_posdar.errors import InputError
from spacy_posdar.formats import Columns, read, read_labelled, stream


def workbook(**sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for index, row in enumerate(rows):
                sheet.write_row(index, 0, row)
    return file.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        'call_id,speaker,text\n007,Ann,"Hi, Bo"\n007,Bo,42\n',
        "\ufeffsep=;\r\nTranscript;;\r\n;;\r\n"
        "UTTERANCE; Speaker ;Call ID\r\nHi, Bo;Ann;007\r\n;;\r\n42;Bo;\r\n",
        'conversationId, who, message\n007, Ann, "Hi, Bo"\n007, Bo, 42\nTotal\n',
        "Speaker\tUtterance\tDialogue_ID\tFile_ID\nAnn\tHi, Bo\t007\tx\nBo\t42\t007\ty\n",
        "dialogue|speaker|text|start\n007|Bo|42|0:02\n007|Ann|Hi, Bo|0:01\n",
        workbook(
            Notes=[["Read me"]],
            Calls=[
                ["Week 12"],
                [],
                ["", "Call", "Speaker", "Text"],
                ["", "007", "Ann", "Hi, Bo"],
                ["", "007", "Bo", 42],
            ],
        ),
    ],
)
@pytest.mark.parametrize("named", [True, False])
def test_tables_as_people_save_them(save, content, named):
    [dialogue] = read(save("a" + named * (".csv" if isinstance(content, str) else ".xlsx"), content))
    assert (dialogue.id, list(dialogue)) == ("007", [("Ann", "Hi, Bo"), ("Bo", "42")])


def test_every_row_can_be_given_back_in_order(save):
    rows = [["", "", "note"], ["02", "one", ""], ["01", "two", ""], ["03", " ", "x"], ["02", " three ", "y"]]
    text = "dialogue,text,more\n" + "\n,,\n".join(map(",".join, rows))
    dialogues = list(stream(save("a.csv", text)))
    assert [(d.id, [d.table.rows[turn.row][1] for turn in d.turns]) for d in dialogues] == [
        ("02", ["one", " three "]),
        ("01", ["two"]),
    ]
    placed = sorted(pair for d in dialogues for pair in zip(d.table.positions, d.table.rows))
    assert placed == list(enumerate(rows))


def test_a_table_sorted_by_speaker_is_read_in_time_order(said):
    assert said("a.csv", "speaker,text,start\nA,a,1\nA,c,3\nB,b,2\n") == [("A", "a"), ("B", "b"), ("A", "c")]


@pytest.mark.parametrize(
    "typed", ["1200.5", "1200,5", "1,200.5", "1.200,5", "1 200,5", "20:00.5", "0:20:00,500"]
)
def test_times(save, typed):
    assert read(save("a.csv", f"text;start\nHi;{typed}"))[0].turns[0].time_of(0, 2) == (1200.5, None)


def test_whispers_tsv_counts_milliseconds(save):
    assert read(save("a.tsv", "start\tend\ttext\n0\t2500\tHi"))[0].turns[0].time_of(0, 2) == (0, 2.5)


@pytest.mark.parametrize("texts", [['"Go', 'home"'], ['"Go" he said', "ok"]])
def test_unquoted_tsv_keeps_its_quotation_marks(said, texts):
    assert said("a.tsv", f"speaker\ttext\nA\t{texts[0]}\nB\t{texts[1]}\n") == list(zip("AB", texts))


def test_labels(save):
    path = save("a.csv", "text,Dialogue_Act,act,group,confidence\n'=a, Yes No ,x,y,1\nb,,x,y,1\nc,'+,x,y,1\n")
    assert [(turn.text, turn.label) for turn in read_labelled(path)[0].turns] == [
        ("=a", "Yes No"),
        ("b", None),
        ("c", "+"),
    ]
    assert read_labelled(path, Columns(label="ACT"))[0].turns[0].label == "x"
    assert read(path)[0].turns[0].label is None


def test_named_columns(said):
    columns = Columns(speaker="wer", text="Was")
    assert said("a.csv", "Titel\nWer,Was,text\nAnn,Hallo,x\n", columns=columns) == [("Ann", "Hallo")]


def test_sheets_with_the_same_columns_are_dialogues(save):
    sheets = {name: [["speaker", "text"], ["Ann", name]] for name in ("Monday", "Friday")}
    assert [(d.id, d.table.positions) for d in read(save("a.xlsx", workbook(**sheets)))] == [
        ("Monday", [0]),
        ("Friday", [1]),
    ]


def test_a_large_table_is_streamed(save):
    path = save("a.csv", "dialogue,text\n" + "".join(f"{n // 10},{'word ' * 400}\n" for n in range(4000)))
    tracemalloc.start()
    count = sum(1 for _ in stream(path))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert count == 400
    assert peak < path.stat().st_size / 4


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("who,what\nAnn,Hi\n", "row 1: no text column among 'who', 'what'; .* --text-column"),
        ("text,utterance\nHi,Ho\n", "row 1: the text column could be any of 'text', 'utterance'"),
        ("text,speaker\nHi,Ann\n", "row 1: no label column"),
        ("label,text\nq,Hi\nq,Hi, Bo\n", "row 3: 3 cells under a header of 2"),
        ('label,text\nq,Hi\nq,"Hi\nq,Ho\n', "row 3: a quotation mark"),
        pytest.param("label,text\nq," + "a" * 1_000_001, "row 2: one utterance is over the limit", id="long"),
    ],
)
def test_bad_tables(save, content, message):
    with pytest.raises(InputError, match=f"a.csv, {message}"):
        read_labelled(save("a.csv", content))


def test_workbook_limits(save, monkeypatch):
    sparse = workbook(Sheet=[["text"], *[[]] * 2000, [None] * 16000 + ["far"]])
    with pytest.raises(InputError, match="limit of 20,000,000 cells"):
        read(save("a.xlsx", sparse))
    monkeypatch.setattr("spacy_posdar.formats.source.MAX_BYTES", 20_000)
    with pytest.raises(InputError, match="unpacked workbook is over the limit"):
        read(save("a.xlsx", workbook(Sheet=[["text"], ["a" * 30_000]])))


@pytest.mark.filterwarnings("error")
def test_merged_cells_hold_for_their_rows(save):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.merge_range("A1:D1", "Week 12")
        sheet.write_row("A2", ["dialogue", "speaker", "text", "label"])
        for cells, value in {
            "A3:A7": "c1",
            "B3:B4": "Ann",
            "B5:B6": "Bo",
            "C5:C6": "No.",
            "D3:D4": "q",
        }.items():
            sheet.merge_range(cells, value)
        for cell, value in {"C3": "Open?", "C4": "Now?", "C7": "Oh."}.items():
            sheet.write(cell, value)
    [dialogue] = read_labelled(save("a.xlsx", file.getvalue()))
    assert [(turn.speaker, turn.text, turn.label) for turn in dialogue.turns] == [
        ("Ann", "Open?", "q"),
        ("Ann", "Now?", "q"),
        ("Bo", "No.", None),
        (None, "Oh.", None),
    ]
    assert [row[0] for row in dialogue.table.rows] == ["c1"] * 4


@pytest.mark.parametrize("header", ["Sprecher;Text;Beginn;Ende", "Locuteur;Texte;Début;Fin"])
def test_headers_in_other_languages(save, header):
    [turn] = read(save("a.csv", f"{header}\nAnn;Ja;1,5;2,5"))[0].turns
    assert (turn.speaker, turn.text, turn.time_of(0, 2)) == ("Ann", "Ja", (1.5, 2.5))


def test_data_is_not_taken_for_a_missing_header(said):
    with pytest.raises(InputError, match="no text column among 'side', 'wording', 'type'"):
        said("a.csv", "side,wording,type\nuser,hi,message\nagent,yo,message\n")


def test_a_full_row_above_the_header_is_named(said):
    with pytest.warns(UserWarning, match="row 1: set aside"):
        assert said("a.csv", "Exported,2024\nspeaker,text\nAnn,Hi\n") == [("Ann", "Hi")]


@pytest.mark.parametrize("times", [("23:59", "00:01"), ("11:59:50 PM", "12:01:50 AM")])
def test_a_call_across_midnight(save, times):
    asks, answers = read(save("a.csv", "time,speaker,text\n{},Ann,Open?\n{},Bo,Yes.".format(*times)))[0].turns
    assert (asks.speaker, answers.start - asks.start) == ("Ann", 120)


def test_sheets_make_one_table_of_separate_dialogues(save):
    sheets = workbook(
        Jan=[["Call", "Speaker", "Text"], [1, "Ann", "Hi"]],
        Feb=[["text", "call", "speaker", "note"], ["Yo", 1, "Bo", "x"]],
        Codes=[["code", "text"], ["q", "A question"]],
    )
    with pytest.warns(UserWarning, match="sheet 'Codes': not read"):
        dialogues = read(save("a.xlsx", sheets))
    assert [(d.id, d.table.header, d.table.rows, d.table.positions) for d in dialogues] == [
        ("Jan/1", ["Call", "Speaker", "Text", "note"], [[1, "Ann", "Hi", ""]], [0]),
        ("Feb/1", ["Call", "Speaker", "Text", "note"], [[1, "Bo", "Yo", "x"]], [1]),
    ]
