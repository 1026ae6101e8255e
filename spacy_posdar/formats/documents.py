"""Text, Markdown and Word files, which all come down to lines."""

import re
import zlib
from collections.abc import Container, Iterator
from itertools import chain
from zipfile import BadZipFile

from ..records import Dialogue
from .plain import read_lines
from .source import Source
from .tables import find_header, read_table
from .text_exports import read_log, without_markup

_FRONT_MATTER = re.compile(r"---\n[\w-]+:.*?\n(?:---|\.\.\.) *$", re.S | re.M)
_MARKDOWN_NAME = re.compile(r"^(?:\*\*\S|!\[)", re.M)
_RULE = re.compile(r"[-=_*|: ]*[-=_*]{3}[-=_*|: ]*+|```\w*")
_BLOCK_MARK = re.compile(r"(#{1,6}) +|(?:> ?)+|[-*+] +")
_LINK_OR_COMMENT = re.compile(r"[-*] \[[^\[\]\d]*\]\(\S+\)|<!--.*-->")
_INLINE_MARK = re.compile(r"[*_`\\&]|\]\(")
_WORD_TEXT = (
    ".//*[self::w:t or self::w:br or self::w:cr or self::w:noBreakHyphen or self::w:tab[parent::w:r]]"
)
_WORD_MARKS = {"br": "\n", "cr": "\n", "tab": "\t", "noBreakHyphen": "-"}


def read_text(source: Source) -> Iterator[Dialogue]:
    text = source.text()
    if _FRONT_MATTER.match(text) or len(_MARKDOWN_NAME.findall(text)) > 1:
        return read_markdown(source)
    return _read(source, text.split("\n"))


def read_markdown(source: Source) -> Iterator[Dialogue]:
    from markdown_it import MarkdownIt

    def rendered(text: str) -> str:
        tokens = (parser.parseInline(text)[0].children or []) if _INLINE_MARK.search(text) else None
        return text if tokens is None else "".join(token.content for token in tokens if token.type != "image")

    parser, text = MarkdownIt("commonmark", {"html": False}), source.text()
    if front := _FRONT_MATTER.match(text):
        source.set_aside(1, front[0], "front matter")
        text = "\n" * front[0].count("\n") + text[front.end() :]
    lines, headings, rows = [], set(), {}
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        mark = _BLOCK_MARK.match(line)
        if (mark and mark[1]) or _LINK_OR_COMMENT.fullmatch(line):
            headings.add(number)
        if line.startswith("|") and not _RULE.fullmatch(line[:200]):
            rows[number] = [rendered(cell.strip()) for cell in re.split(r"(?<!\\)\|", line.strip("|"))]
            line = "\t".join(rows[number])
        elif not _RULE.fullmatch(line[:200]):
            line = rendered(line[mark.end() if mark else 0 :].removesuffix("\\"))
        lines.append(line.strip())
    return _read(source, lines, headings, rows)


def read_word(source: Source) -> Iterator[Dialogue]:
    import docx
    from docx.oxml.ns import nsmap
    from lxml.etree import XMLSyntaxError, XPath

    try:
        with source.unzipped("document"), source.path.open("rb") as file:
            body = docx.Document(file).element.body
    except (BadZipFile, zlib.error, KeyError, ValueError, RuntimeError, XMLSyntaxError) as error:
        raise source.error(f"not a Word document, or a damaged or password-protected one ({error})") from None
    # python-docx's own `text` leaves out tracked insertions and content controls.
    pieces = XPath(
        f"{_WORD_TEXT}[not(ancestor::w:moveFrom or ancestor::*[local-name()='Fallback'])]", namespaces=nsmap
    )

    def text_of(paragraph: object) -> str:
        return "".join(
            piece.text or _WORD_MARKS.get(piece.tag.rpartition("}")[2], "") for piece in pieces(paragraph)
        )

    lines: list[str] = []
    headings, rows = set(), {}
    for block in body.xpath(".//*[self::w:p or self::w:tr][not(ancestor::w:tr or ancestor::w:p)]"):
        if block.tag.endswith("}tr"):
            cells = [[*map(text_of, cell.xpath(".//w:p"))] for cell in block.xpath("w:tc | w:sdt//w:tc")]
            rows[len(lines) + 1] = [" ".join(" ".join(cell).split()) for cell in cells]
            lines += (
                ["\t".join(filter(None, rows[len(lines) + 1]))]
                if len(cells) > 1
                else "\n".join(chain(*cells)).split("\n")
            )
        else:
            if (block.style or "").startswith(("Heading", "Title", "Subtitle")):
                headings.add(len(lines) + 1)
            lines += text_of(block).split("\n")
    return _read(source, lines, headings, rows, may_wrap=False)


def _read(
    source: Source,
    lines: list[str],
    headings: Container[int] = (),
    rows: dict[int, list[str]] | None = None,
    may_wrap: bool = True,
) -> Iterator[Dialogue]:
    """`rows` are the lines that stand in tables. A transcript's table is read as one, and its turns may be cut."""
    header = find_header((rows or {}).values(), source.columns)
    if (
        rows
        and header.fit[:2] > (True, 1)
        and 2 * sum(len(lines[number - 1]) for number in rows) > sum(map(len, lines))
    ):
        below = [row for row in [*rows.items()][header.row + 1 :] if len(row[1]) == len(header.names)]
        for number in sorted({*range(1, len(lines) + 1)} - {*dict(below), *[*rows][: header.row + 1]}):
            if any(map(str.isalnum, lines[number - 1])):
                source.set_aside(number, lines[number - 1], "outside the transcript's table")
                source.doubt(
                    "table", "text outside the table is set aside", f"line {number}"
                ) if number > min(rows) else None
        for dialogue in read_table(source, header, below.copy):
            dialogue.table = None
            yield dialogue
        return
    text = without_markup(source, "\n".join(lines))
    turns = read_log(source, text)
    if turns is None:
        lines = ["" if _RULE.fullmatch(line[:200]) else line.lstrip("\u200e") for line in text.split("\n")]
        turns = read_lines(source, lines, headings, may_wrap)
    yield Dialogue(source.stem, turns)
