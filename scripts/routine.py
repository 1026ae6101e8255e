"""Fit the score that tells routine questions and requests from the others, and cross-validate it."""

import csv
import hashlib
import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import typer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import recall_score
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline

from spacy_posdar.analysis.routine import features, words_of
from spacy_posdar.corpora.excerpts import read_excerpts
from spacy_posdar.corpora.talk import read_talk
from spacy_posdar.labels import group_of
from spacy_posdar.records import Dialogue, Utterance

ROOT = Path(__file__).parents[1]
LABELS = ROOT / "assets/talk/routine.tsv"
WRITTEN = ROOT / "assets/talk/routine-written.tsv"
WEIGHTS = ROOT / "spacy_posdar/analysis/routine.json"
# The probability from which an act is routine. Unanswered questions are routine more often than the labelled ones.
ROUTINE_FROM = {"question": 0.4, "action": 0.5}
SMALLEST_WEIGHT = 0.03
COMMON_WORDS = 1200


def digest(text: str) -> str:
    return hashlib.sha256("".join(filter(str.isalnum, text.lower())).encode()).hexdigest()[:8]


def read_rows(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text("utf-8").splitlines(), delimiter="\t"))


def common_words(excerpts: list[Dialogue]) -> set[str]:
    """The words of questions and actions that are in the most dialogues. Names, with their capitals, are not."""
    used = {
        (word, excerpt.id)
        for excerpt in excerpts
        for act in excerpt.utterances
        if group_of(act.label) in ROUTINE_FROM
        for word in words_of(act.text)
        if word == word.lower()
    }
    return {word for word, _ in Counter(word for word, _ in sorted(used)).most_common(COMMON_WORDS)}


def examples(
    excerpts: list[Dialogue], group: str, common: set[str]
) -> Iterator[tuple[set[str], bool, bool, str]]:
    """The features of each labelled act of a group, whether it is routine, whether it is hard, and its dialogue."""
    for row in read_rows(WRITTEN):
        if group_of(row["label"]) == group:
            act = Utterance(None, row["text"], row["label"])
            yield features(act, None, common), row["routine"] == "1", True, act.text
    rows = {(row["dialogue"], row["digest"]): row for row in read_rows(LABELS)}
    for excerpt in excerpts:
        replies = {act.responds_to: act for act in reversed(excerpt.utterances) if group == "action"}
        for place, act in enumerate(excerpt.utterances):
            if group_of(act.label) == group and (row := rows.pop((excerpt.id, digest(act.text)), {})):
                yield (
                    features(act, replies.get(place), common),
                    row["routine"] == "1",
                    row["hard"] == "1",
                    excerpt.id,
                )


def main(talk: Path) -> None:
    """TALK is the folder of the talk corpus's downloads, or its excerpts as JSON Lines."""
    excerpts = read_talk(talk, ROOT / "assets")[0]["train"] if talk.is_dir() else read_excerpts(talk)
    common, groups = common_words(excerpts), {}
    for group, threshold in ROUTINE_FROM.items():
        inputs, routine, hard, dialogues = map(np.array, zip(*examples(excerpts, group, common)))
        model = make_pipeline(
            CountVectorizer(analyzer=list, min_df=2), LogisticRegression(C=0.6, solver="liblinear")
        )
        held_out = cross_val_predict(
            model, inputs, routine, groups=dialogues, cv=GroupKFold(10), method="predict_proba"
        )
        # Hard examples were picked or written to lie near the border, so only the others are scored.
        gold = routine[~hard]
        kept, found = recall_score(gold, held_out[~hard, 1] > threshold, average=None)
        print(f"{group}: {len(gold)} acts, {sum(gold)} routine; found {found:.0%}; others kept {kept:.0%}")
        vectorizer, regression = model.fit(inputs, routine)
        weights = zip(vectorizer.get_feature_names_out(), regression.coef_[0])
        groups[group] = {
            "bias": round(regression.intercept_[0] - np.log(threshold / (1 - threshold)), 2),
            "weights": {name: round(weight, 2) for name, weight in weights if abs(weight) >= SMALLEST_WEIGHT},
        }
    WEIGHTS.write_text(
        json.dumps({"version": 1, "common": sorted(common), "groups": groups}, ensure_ascii=False) + "\n",
        "utf-8",
    )


if __name__ == "__main__":
    typer.run(main)
