"""Word and Markdown."""

import io

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from spacy_posdar.errors import InputError

TALK = [("Ann Lee", "Is it open?"), ("Bo Park", "Yes."), ("Ann Lee", "Good.")]


def saved(document):
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


@pytest.mark.parametrize("layout", [["{}: {}"], ["{}:\t{}"], ["{}\t{}"], ["{}", "{1}"], ["\n{}   0:03\n{}"]])
@pytest.mark.parametrize("name", ["a.docx", "a"])
def test_word_paragraphs(said, name, layout):
    document = docx.Document()
    document.add_heading("What we talked about", 0)
    for turn in TALK:
        for paragraph in layout:
            document.add_paragraph(paragraph.format(*turn))
    assert said(name, saved(document)) == TALK


@pytest.mark.parametrize(
    "rows",
    [
        TALK,
        [("Text", "Code", "Speaker"), *((text, "c1", who) for who, text in TALK)],
        [("0:01", *turn) for turn in TALK],
    ],
)
def test_tables_in_documents(said, rows):
    document = docx.Document()
    for row, texts in zip(document.add_table(len(rows), len(rows[0])).rows, rows):
        for cell, text in zip(row.cells, texts):
            cell.text = text
    assert said("a.docx", saved(document)) == TALK
    first, *others = (f"| {' | '.join(row)} |\n" for row in rows)
    assert said("a.md", first + "|---|---|\n" + "".join(others)) == TALK


def test_tracked_changes_are_read_as_accepted(said):
    document = docx.Document()
    paragraph = document.add_paragraph("Ann: It is ")._p
    paragraph.append(parse_xml(f"<w:del {nsdecls('w')}><w:r><w:delText>shut</w:delText></w:r></w:del>"))
    paragraph.append(parse_xml(f"<w:ins {nsdecls('w')}><w:r><w:t>open</w:t></w:r></w:ins>"))
    assert said("a.docx", saved(document)) == [("Ann", "It is open")]


def test_word_has_the_limit_of_a_workbook(said, monkeypatch):
    monkeypatch.setattr("spacy_posdar.formats.source.MAX_BYTES", 100_000)
    with pytest.raises(InputError, match="unpacked document is over the limit"):
        said("a.docx", saved(docx.Document()))


@pytest.mark.parametrize(
    "layout", ["## {}\n\n{}\n\n", "- **{}** ([00:01](https://example.org)): _{}_\n", "> {}: {}\n\n"]
)
def test_markdown(said, layout):
    text = "--- \ntitle: Hours \n--- \n\n# Talk\n\n" + "".join(layout.format(*turn) for turn in TALK)
    assert said("a.md", text) == TALK
