"""The two steps that need the sources: making a batch's sheets, and collecting its answers."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from scripts.labelling.answers import Act
from scripts.labelling.choosing import QUOTAS, choose, deal
from scripts.labelling.sheet import Line, Passage, Sheet
from spacy_posdar.corpora.excerpts import read_excerpts, write_excerpts
from spacy_posdar.corpora.talk.offsets import LABELS, excerpt_of, read_labels, write_labels
from spacy_posdar.errors import InputError
from spacy_posdar.records import Dialogue


def make_sheets(
    candidates: Path,
    prefix: Path,
    dialogues: Mapping[str, Dialogue],
    labels: Path,
    *,
    count: int,
    lines: int,
    quotas: Mapping[str, float],
    seed: int,
) -> None:
    """Write `PREFIX01.txt` and so on. What is labelled, or is on a sheet in that folder, is not chosen again."""
    paths = [prefix.with_name(f"{prefix.name}{number:02}.txt") for number in range(1, count + 1)]
    if existing := [path for path in paths if path.exists()]:
        raise InputError(f"{existing[0]}: exists, and may have answers; choose another prefix")
    if unknown := quotas.keys() - {dialogue.fields["source"] for dialogue in dialogues.values()}:
        raise InputError(f"--quota: no source is named {min(unknown)}")
    taken = [passage for key in prefix.parent.glob("*.json") for passage in Sheet.load(key).passages]
    for excerpt in read_labels(labels, dialogues):
        acts = [Line(act.speaker, act.turn or 0, act.offset or 0, act.text) for act in excerpt.utterances]
        taken.append(Passage(excerpt.id, acts))
    chosen = choose(read_excerpts(candidates), dialogues, taken, {**QUOTAS, **quotas}, count * lines, seed)
    sizes: Counter[str] = Counter()
    for path, passages in zip(paths, deal(chosen, count, seed)):
        Sheet(LABELS, passages).save(path)
        sizes.update(passage.id.partition("/")[0] for passage in passages for _ in passage.lines)
        print(f"{path}: {len(passages)} excerpts, {sum(len(passage.lines) for passage in passages):,} lines")
    print(
        f"{sizes.total():,} lines:", ", ".join(f"{source} {size:,}" for source, size in sizes.most_common())
    )


def collect(
    answered: list[tuple[Passage, list[Act]]],
    dialogues: Mapping[str, Dialogue],
    labels: Path | None,
    jsonl: Path | None,
) -> None:
    excerpts = [_excerpt(passage, acts, dialogues) for passage, acts in answered]
    if labels:
        write_labels(sorted(excerpts, key=lambda each: (each.id, each.utterances[0].turn)), labels)
    if jsonl:
        write_excerpts(excerpts, jsonl)


def _excerpt(passage: Passage, acts: list[Act], dialogues: Mapping[str, Dialogue]) -> Dialogue:
    turns = dict(enumerate(dialogues[passage.id].turns)) if passage.id in dialogues else {}
    for line in passage.lines:
        if line.turn not in turns or turns[line.turn].text[line.offset : line.end] != line.text:
            raise InputError(f"{passage.id} has changed since its sheet was made")
    pieces = [turns[act.turn].piece(act.start, act.end, act.turn) for act in acts]
    for piece, act in zip(pieces, acts):
        piece.label, piece.responds_to = LABELS[act.code], act.responds_to
    return excerpt_of(dialogues[passage.id], pieces)
