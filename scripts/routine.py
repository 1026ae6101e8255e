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
from spacy_posdar.records import Dialogue

ROOT = Path(__file__).parents[1]
LABELS = ROOT / "assets/talk/routine.tsv"
WEIGHTS = ROOT / "spacy_posdar/analysis/routine.json"
# The probability from which an act is routine. Unanswered questions are routine more often than the labelled ones.
ROUTINE_FROM = {"question": 0.45, "action": 0.5}
SMALLEST_WEIGHT = 0.03
COMMON_WORDS = 1200


def digest(text: str) -> str:
    return hashlib.sha256("".join(filter(str.isalnum, text.lower())).encode()).hexdigest()[:8]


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


def examples(excerpts: list[Dialogue], group: str, common: set[str]) -> Iterator[tuple[set[str], bool, str]]:
    """The features of each labelled act of a group, whether it is routine, and its dialogue."""
    with LABELS.open(encoding="utf-8") as file:
        labels = {
            (row["dialogue"], row["digest"]): row["routine"] for row in csv.DictReader(file, delimiter="\t")
        }
    for excerpt in excerpts:
        replies = {act.responds_to: act for act in reversed(excerpt.utterances)}
        for place, act in enumerate(excerpt.utterances):
            if group_of(act.label) == group and (label := labels.pop((excerpt.id, digest(act.text)), None)):
                yield (
                    features(act, replies.get(place) if group == "action" else None, common),
                    label == "1",
                    excerpt.id,
                )


def main(talk: Path) -> None:
    """TALK is the folder of the talk corpus's downloads, or its excerpts as JSON Lines."""
    excerpts = read_talk(talk, ROOT / "assets")[0]["train"] if talk.is_dir() else read_excerpts(talk)
    common, groups = common_words(excerpts), {}
    for group, threshold in ROUTINE_FROM.items():
        inputs, routine, dialogues = map(list, zip(*examples(excerpts, group, common)))
        model = make_pipeline(
            CountVectorizer(analyzer=list, min_df=2), LogisticRegression(C=0.6, solver="liblinear")
        )
        held_out = cross_val_predict(
            model, inputs, routine, groups=dialogues, cv=GroupKFold(10), method="predict_proba"
        )
        predicted = held_out[:, 1] > threshold
        kept, found = recall_score(routine, predicted, average=None)
        print(
            f"{group}: {len(routine)} acts, {sum(routine)} routine; found {found:.0%}; others kept {kept:.0%}"
        )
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
