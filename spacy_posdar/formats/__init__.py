"""Read transcripts as people bring them, into plain records."""

from ..records import Dialogue, Table, Utterance
from .columns import Columns
from .reading import FORMATS, find_transcripts, read, read_labelled, stream
from .source import Report

__all__ = [
    "FORMATS", "Columns", "Dialogue", "Report", "Table", "Utterance",
    "find_transcripts", "read", "read_labelled", "stream",
]  # fmt: skip
