"""Text, Markdown and Word files, which all come down to lines."""

import re
from collections.abc import Container, Iterator, Sequence
from itertools import pairwise
from typing import Any

from ..doc.speakers import STAMP
from ..records import Dialogue
from .columns import match_columns
from .plain import read_lines
from .source import Source
from .text_exports import read_log, without_markup
from .titles import is_title
from .values import one_line

Block = str | list[str]  # a line, or the cells of a table's row
_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)\s+[\w-]+(?::| =).*?\n(?:\1|\.\.\.)[ \t]*$", re.S | re.M)
_MARKDOWN_NAME = re.compile(r"^(?:\*\*\S|!\[)", re.M)
_RULE = re.compile(r"(?=.*[-=_*]{3})[-=_*|: ]+|```\w*")
_BLOCK_MARK = re.compile(r"(#{1,6}) +|(?:> ?)+|[-*+] +")
_LINK_OR_COMMENT = re.compile(r"[-*] \[[^\[\]\d]*\]\(\S+\)|<!--.*-->")
_LEFT_BY_PANDOC = re.compile(r"(?<![^\s}])\*\*$|(?<=\w)\*\*(?= \d| st)|\{width=[^{}]*\}")
_INLINE_MARK = re.compile(r"[*_`\\&]|\]\(")
# python-docx's own `text` leaves out tracked insertions and content controls.
_WORD_TEXT = (
    "(.//w:t | .//w:r/*[not(self::w:t)])[not(ancestor::w:moveFrom or ancestor::*[name()='mc:Fallback'])]"
)
_WORD_MARGINS = re.compile(r"/word/(comment|footnote|endnote|header|footer)s?\d*\.xml")
_WORD_MARKS = {"br": "\n", "cr": "\n", "tab": "\t", "noBreakHyphen": "-"}


def read_text(source: Source) -> Iterator[Dialogue]:
    text = source.text()
    if _FRONT_MATTER.match(text) or len(_MARKDOWN_NAME.findall(text)) > 1:
        return read_markdown(source)
    return _read(source, text.split("\n"))


def read_markdown(source: Source) -> Iterator[Dialogue]:
    from markdown_it import MarkdownIt

    def rendered(text: str) -> str:
        if not _INLINE_MARK.search(text):
            return text
        tokens = parser.parseInline(re.sub(r"\b\*\b", r"\\*", text))[0].children or []  # 2*3*4 is not 234.
        return "".join(token.content for token in tokens if token.type != "image")

    parser, text = MarkdownIt("commonmark", {"html": False}), source.text()
    if front := _FRONT_MATTER.match(text):
        source.set_aside(1, front[0], "front matter")
        text = "\n" * front[0].count("\n") + text[front.end() :]
    blocks: list[Block] = []
    headings = set()
    for number, (line, below) in enumerate(pairwise(map(str.strip, f"{text}\n".split("\n"))), 1):
        mark = _BLOCK_MARK.match(line)
        underlined = below.startswith(("===", "---")) and line and ":" not in line and is_title(line)
        if (mark and mark[1]) or underlined or _LINK_OR_COMMENT.fullmatch(line):
            headings.add(number)
        if line.startswith("|") and not _RULE.fullmatch(line[:200]):
            cells = re.split(r"(?<!\\)\|", line[1:].removesuffix("|"))
            blocks.append([rendered(cell.strip()) for cell in cells])
        else:
            line = rendered(line[mark.end() if mark else 0 :].removesuffix("\\"))
            blocks.append(_LEFT_BY_PANDOC.sub("", line).strip())
    return _read(source, blocks, headings)


def read_word(source: Source) -> Iterator[Dialogue]:
    import docx
    from docx.oxml import parse_xml
    from docx.oxml.ns import nsmap
    from lxml.etree import XPath

    def text_of(paragraph: Any) -> str:
        named = ((piece.tag.rpartition("}")[2], piece) for piece in pieces(paragraph))
        return "".join((piece.text or "") if tag == "t" else _WORD_MARKS.get(tag, "") for tag, piece in named)

    pieces = XPath(_WORD_TEXT, namespaces=nsmap)
    with source.parsing("a Word document"), source.path.open("rb") as file:
        document = docx.Document(file)
        for part in document.part.package.iter_parts() if source.inspected else ():
            if kind := _WORD_MARGINS.fullmatch(part.partname):
                for note in parse_xml(part.blob):
                    if text := " ".join(map(text_of, note.iter("{*}p"))).strip():
                        source.set_aside(kind[1], text, "outside the body")
    body = document.element.body
    blocks: list[Block] = []
    headings = set()
    for block in body.xpath(".//*[self::w:p or self::w:tr][not(ancestor::w:tr or ancestor::w:p)]"):
        if block.tag.endswith("}tr"):
            cells = ["\n".join(map(text_of, tc.xpath(".//w:p"))) for tc in block.xpath("w:tc | w:sdt//w:tc")]
            blocks += [[*map(one_line, cells)]] if len(cells) != 1 else cells[0].split("\n")
        else:
            if (block.style or "").startswith(("Heading", "Title", "Subtitle")):
                headings.add(len(blocks) + 1)
            blocks += text_of(block).split("\n")
    return _read(source, blocks, headings, may_wrap=False)


def _lines(source: Source, blocks: Sequence[Block]) -> Iterator[str]:
    """Below a header that names its columns, a row is `[time] Name: speech`. Any other keeps all its cells."""
    header: list[str] = []
    roles: dict[str, list[int]] = {}
    for number, block in enumerate(blocks, 1):
        if isinstance(block, str):
            yield "" if _RULE.fullmatch(block[:200]) else block
        elif len(block) == len(header) and block != header:
            name, start, text = (
                block[roles[role][0]] if role in roles else "" for role in ("speaker", "start", "text")
            )
            stamp = re.fullmatch(STAMP, start)
            if others := [cell for cell in block if cell not in ("", name, text, stamp and start)]:
                source.set_aside(number, " ".join(others), "in another column")
            yield f"[{start.strip('[]()')}] " * bool(stamp) + f"{name.rstrip(':')}: " * bool(name) + text
        elif "text" in (found := match_columns(block, source.columns)) and len(found) > 1:
            header, roles = block, found
            source.set_aside(number, " ".join(block), "a table's header")
            yield ""
        else:
            yield "\t".join(filter(None, block))


def _read(
    source: Source, blocks: Sequence[Block], headings: Container[int] = (), may_wrap: bool = True
) -> Iterator[Dialogue]:
    text = "\n".join([line.rstrip(" \xa0") for line in _lines(source, blocks)])
    text = without_markup(source, text.replace("\xa0", " ").replace("\u202f", " ").replace("\u200f", ""))
    turns = read_log(source, text)
    if turns is None:
        turns = read_lines(source, text.replace("\u200e", "").split("\n"), headings, may_wrap)
    yield Dialogue(source.stem, turns)
