"""Score a model against labelled dialogues."""

import json
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import chain
from pathlib import Path
from typing import Any, cast

from spacy_posdar.errors import InputError
from spacy_posdar.formats.values import one_line
from spacy_posdar.records import Dialogue, Utterance
from spacy_posdar.tagging.transcripts import FileTagger, Warn, dialogue_batches
from spacy_posdar.tagging.workers import in_order, settle_workers


def holds_excerpts(path: Path) -> bool:
    """Whether the file is JSON Lines of labelled excerpts, and no table."""
    if path.suffix.lower() not in (".jsonl", ".ndjson") or not path.is_file():
        return False
    with path.open("rb") as lines:
        try:
            first = json.loads(next(filter(bytes.strip, lines), b""))
        except ValueError:
            return False
    return isinstance(first, dict) and {"source", "utterances"} <= first.keys()


def with_table_links(dialogue: Dialogue, table: Path) -> Dialogue:
    """The rows as acts that are linked as their `index` and `responds_to` columns say, if there are any."""
    first = dialogue.utterances[0].fields
    prefix = "posdar_" if "posdar_responds_to" in first else ""
    names = [act.fields.get(f"{prefix}index", place) for place, act in enumerate(dialogue.utterances)]
    places = {one_line(name): place for place, name in enumerate(names)}
    for act in dialogue.utterances:
        if target := one_line(act.fields.get(f"{prefix}responds_to")):
            if target not in places:
                raise InputError(
                    f"{table}, dialogue {dialogue.id!r}: responds_to is {target!r}, which is no row's index"
                )
            act.responds_to = places[target]
    return dialogue


def check_labels(tagger: FileTagger, gold: list[Dialogue], path: Path, warn: Warn) -> None:
    labels = {act.label for dialogue in gold for act in dialogue.utterances if act.label}
    unknown = sorted(labels - set(tagger.component.labels))
    listed = ", ".join(map(repr, unknown[:10]))
    if len(unknown) == len(labels):
        raise InputError(
            f"{path}: {tagger.model} has none of this file's labels ({listed}); name one with --model"
        )
    if unknown:
        warn(
            f"{path}: {tagger.model} lacks {len(unknown)} of its labels ({listed}); those rows count as wrong"
        )


def score(tagger: FileTagger, gold: list[Dialogue], advance: Callable[[], object]) -> dict[str, Any]:
    """With `segment="auto"` the model gets raw turns, and otherwise the gold utterances."""
    from spacy_posdar.scoring import match_acts, score_matches

    from_turns = tagger.segment == "auto"
    given = [
        dialogue.as_turns() if from_turns else Dialogue(dialogue.id, [Utterance(*said) for said in dialogue])
        for dialogue in gold
    ]
    workers = settle_workers(tagger, None, sum(len(text) for dialogue in given for _, text in dialogue))
    batches = in_order(tagger.tag, dialogue_batches(given), workers)
    matches, linked = [], False
    for dialogue, tagged in zip(gold, cast(Iterable[Dialogue], chain.from_iterable(batches)), strict=True):
        matches += match_acts(dialogue.utterances, tagged.utterances)
        linked |= tagged.linked
        advance()
    scores = score_matches(matches)
    pairs = Counter(
        (match.gold.label, match.predicted and match.predicted.label) for match in matches if match.gold.label
    )
    labels = list(dict.fromkeys([*scores["per_label"], *(label for _, label in pairs if label)]))
    return scores | {
        "dser": scores["dser"] if from_turns else None,
        "links": scores["links"] if linked else None,
        "rows": pairs.total(),
        "confusion": {
            "labels": labels,
            "matrix": [[pairs[row, column] for column in labels] for row in labels],
        },
    }
