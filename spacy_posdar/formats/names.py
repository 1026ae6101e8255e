"""Report a name that may be no speaker."""

from collections import Counter
from collections.abc import Sequence

from ..doc.speakers import is_role
from .source import Source


def doubt_lone_names(source: Source, named: Sequence[tuple[str, int]], opens_unnamed: bool) -> None:
    """Beside regular speakers, or none, a name that opens one line may be a topic. `named` has line numbers."""
    counts = Counter(name for name, _ in named)
    regular = {name for name in counts if counts[name] > 1 or is_role(name)}
    lone = [(name, number) for name, number in named if name not in regular]
    if lone and not source.speakers and (len(regular) > 1 or (opens_unnamed and len(lone) == 1)):
        names = ", ".join(repr(name) for name, _ in lone[:5])
        cause = f"{names}: read as a speaker, but opens only one line; list the speakers with --speakers"
        source.doubt("names", cause, f"line {lone[0][1]}")
