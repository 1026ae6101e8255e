"""Word and Markdown."""

import io

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from spacy_posdar.errors import InputError
from spacy_posdar.formats import Report, stream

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


def test_words_comments_notes_and_page_headers_are_reported(save):
    document = docx.Document()
    document.add_comment(document.add_paragraph("Ann: Hi.").runs, "Check this.")
    document.sections[0].header.add_paragraph("Draft")
    notes = f"<w:footnotes {nsdecls('w')}><w:footnote><w:p><w:r><w:t>A town.</w:t></w:r></w:p>"
    notes += "</w:footnote></w:footnotes>"
    part = docx.opc.part.Part(docx.opc.packuri.PackURI("/word/footnotes.xml"), "text/xml", notes.encode())
    document.part.relate_to(part, docx.opc.constants.RELATIONSHIP_TYPE.FOOTNOTES)
    [dialogue] = stream(save("a.docx", saved(document)), report=(report := Report()))
    assert list(dialogue) == [("Ann", "Hi.")]
    reported = {place: text for place, text, _ in report.set_aside}
    assert reported == {"comment": "Check this.", "footnote": "A town.", "header": "Draft"}


@pytest.mark.parametrize(
    "top", ['+++\ntitle = "Hours"\n+++', "# Hours: a talk", "Hours\n=====", "# File\ncall.mp3"]
)
@pytest.mark.parametrize("heading", ["## What went wrong?", "Part two\n--------"])
def test_headings_are_no_speech(said, top, heading):
    text = f"{top}\n\nAnn: Is it 2*3*4?\n\n{heading}\n\nBo: Yes."
    assert said("a.md", text) == [("Ann", "Is it 2*3*4?"), ("Bo", "Yes.")]


def test_an_interviewers_questions_may_be_headings(said):
    turns = said("a.md", "## Open?\n\nBo: Yes.\n\n## Far?\n\nBo: No.")
    assert turns == [(None, "Open?"), ("Bo", "Yes."), (None, "Far?"), ("Bo", "No.")]
