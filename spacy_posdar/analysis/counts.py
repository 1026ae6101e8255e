"""How much each speaker, dialogue or other part said, of what kind, and what became of its questions."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from statistics import median

from ..labels import GROUPS, SCHEMES, glossary, group_of
from ..records import Dialogue
from .breakdown import Breakdown, By, Key, Row, free_name, keyed_row
from .docs import Tagged, as_dialogues
from .exchanges import find_questions, is_routine_question

FIGURES = (
    "dialogues", "utterances", "words", "talk_share",
    "questions_asked", "questions_answered", "questions_unanswered", "median_seconds_to_answer",
)  # fmt: skip


@dataclass(slots=True)
class _Tally:
    labels: Counter[str | None] = field(default_factory=Counter)
    dialogues: int = 0
    words: int = 0
    # Everyone's words, in the dialogues that this row has a part in.
    words_around: int = 0
    linked: bool = True
    answered: int = 0
    unanswered: int = 0
    waits: list[float] = field(default_factory=list)


def summarise(tagged: Tagged, by: By = "speaker") -> list[Row]:
    """A row of figures for each value of `by`: "dialogue", "speaker", a field's name, or a list of these.

    The dialogues are read once and not kept. docs/summary.md has the columns.
    """
    breakdown = Breakdown(by)
    tallies: dict[Key, _Tally] = defaultdict(_Tally)
    for dialogue in as_dialogues(tagged):
        _add(dialogue, breakdown.keys(dialogue), tallies)
    breakdown.check()
    found: Counter[str | None] = Counter()
    for tally in tallies.values():
        found.update(tally.labels)
    columns = _columns([label for label, _ in found.most_common() if label], breakdown.names)
    return [keyed_row(breakdown.names, key, _figures(tally, columns)) for key, tally in tallies.items()]


def _add(dialogue: Dialogue, keys: list[Key], tallies: dict[Key, _Tally]) -> None:
    parts = defaultdict(list)
    for key, act in zip(keys, dialogue.utterances):
        parts[key].append(act)
    words = {key: len(" ".join([act.text for act in acts]).split()) for key, acts in parts.items()}
    total = sum(words.values())
    for key, acts in parts.items():
        tally = tallies[key]
        tally.labels.update([act.label for act in acts])
        tally.dialogues += 1
        tally.words += words[key]
        tally.words_around += total
        tally.linked &= dialogue.linked
    if not dialogue.linked:
        return
    timed = any(act.times for act in dialogue.utterances)
    for question in find_questions(dialogue):
        tally = tallies[keys[question.asked[0]]]
        if question.replies:
            tally.answered += 1
            if timed and (seconds := question.seconds_to_reply()) is not None:
                tally.waits.append(seconds)
        elif not is_routine_question(question):
            tally.unanswered += 1


def scheme_of(labels: Iterable[str]) -> str | None:
    """The bundled scheme with the most of these labels, if it has more than half of them."""
    labels = set(labels)
    known = {scheme: len(labels & {entry.label for entry in glossary(scheme)}) for scheme in SCHEMES}
    best = max(known, key=known.__getitem__)
    return best if 2 * known[best] > len(labels) else None


def _columns(found: list[str], by: list[str]) -> list[tuple[str, str, list[str]]]:
    """The name of each count and of its share, with the labels that it adds up. Groups come first.

    All of a scheme's labels are there, so that two summaries have the same columns.
    """
    scheme = scheme_of(found)
    labels = list(dict.fromkeys([*(entry.label for entry in (glossary(scheme) if scheme else ())), *found]))
    taken = {*FIGURES, *by}

    def claim(name: str, kind: str) -> str:
        taken.add(name := free_name(name, kind, taken))
        return name

    own = [(claim(label, "label"), [label]) for label in labels]
    members = {group: [label for label in labels if group_of(label) == group] for group in GROUPS}
    groups = [(claim(group, "group"), members[group]) for group in GROUPS if members[group]]
    return [(name, claim(f"{name}_share", "of_acts"), counted) for name, counted in groups + own]


def _figures(tally: _Tally, columns: list[tuple[str, str, list[str]]]) -> Row:
    utterances, count_of = tally.labels.total(), tally.labels.get
    questions = (tally.answered + tally.unanswered, tally.answered, tally.unanswered)
    wait = round(median(tally.waits), 3) if tally.waits else None
    share = round(tally.words / tally.words_around, 4) if tally.words_around else None
    asked = (*questions, wait) if tally.linked else (None,) * 4
    row: Row = dict(zip(FIGURES, (tally.dialogues, utterances, tally.words, share, *asked)))
    counts = [sum([count_of(label, 0) for label in labels]) for _, _, labels in columns]
    row.update(zip([name for name, _, _ in columns], counts))
    row.update(
        zip([name for _, name, _ in columns], [round(n / utterances, 4) if n else 0.0 for n in counts])
    )
    return row
