"""The report's tables, in Markdown."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain
from statistics import mean

from spacy.util import dot_to_object, load_config_from_str

from spacy_posdar.reports.comparison import Comparison
from spacy_posdar.reports.escape import printable
from spacy_posdar.scoring import label_scores

from . import paper
from .models import MODEL, PAPER_SIZES, epochs_of
from .results import Results, length_groups
from .verdict import finding, points

# An underscore inside a word is no markup.
_MARKUP = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])")
_SETTINGS = {
    "Position": "position",
    "Embedding": "embed_width",
    "Word GRU": "word_width",
    "Utterance GRU": "utterance_width",
    "Decoder": "decoder_width",
    "Dropout": "dropout",
}
_TESTED = ["Difference", "95% interval", "p", "Finding"]
_MEASURES = {"Recall": "r", "Precision": "p", "F1": "f"}


def training_budget(results: Results) -> str:
    rows = []
    for model, runs in results.runs.items():
        settings = dot_to_object(load_config_from_str(runs[0].config), MODEL)
        minutes = results.minutes(model)
        devices = ", ".join(sorted({run.device for run in runs}))
        sizes = [settings.get(key, "") for key in _SETTINGS.values()]
        rows.append([model, *sizes, epochs_of(model, results.plan.epochs), f"{minutes:.1f}", devices])
    return _table(["Model", *_SETTINGS, "Epochs", "Minutes a run", "On"], rows)


def corpus_sizes(results: Results) -> str:
    gold = results.plan.gold
    rows = [[split, f"{len(own):,}", f"{sum(map(len, own)):,}"] for split, own in gold.items()]
    return _table(["Split", "Dialogues", "Utterances"], rows)


def label_frequencies(results: Results) -> str:
    total = results.counts.total()
    counts = [(label, results.counts[label]) for label in results.frequent]
    if others := len(results.counts) - len(counts):
        counts.append((f"{others} more", total - sum(count for _, count in counts)))
    rows = [[label, f"{count:,}", f"{count / total:.1%}"] for label, count in [*counts, ("Total", total)]]
    return _table(["Label", "Utterances", "Share"], rows)


def dialogue_lengths(results: Results) -> str:
    rows = []
    for split, gold in results.plan.gold.items():
        groups = length_groups(gold).values()
        rows.append([split, *(f"{sum(len(gold[i]) for i in group):,} ({len(group):,})" for group in groups)])
    return _table(["Split", *paper.LENGTH_GROUPS], rows)


def accuracy(results: Results, split: str, trio: Sequence[str]) -> str:
    scores = results.scores[split]
    published = results.is_papers(split) and trio == PAPER_SIZES
    rows = []
    for model in trio:
        own = 100 * scores.accuracies[model]
        spread = f" ± {own.std(ddof=1):.2f}" if len(own) > 1 else ""
        by_seed = ", ".join(f"{score:.2f}" for score in own)
        theirs = [f"{paper.ACCURACY[model]:.2f}"] if published else []
        rows.append(
            [model, f"{own.mean():.2f}{spread}", by_seed, *theirs, *_tested(scores.overall.get(model))]
        )
    return _table(["Model", "Accuracy", "By seed", *["Paper"] * published, *_TESTED], rows)


def accuracy_by_length(results: Results, split: str, trio: Sequence[str]) -> str:
    published = results.is_papers(split) and trio == PAPER_SIZES
    rows = []
    for group, comparisons in results.scores[split].by_length.items():
        first = comparisons[trio[1]]
        for model in trio:
            own = comparisons.get(model)
            score = f"{100 * (own.other if own else first.baseline):.2f}"
            theirs = [f"{paper.ACCURACY_BY_LENGTH[model][group]:.2f}"] if published else []
            rows.append([group, first.dialogues, model, score, *theirs, *_tested(own)])
    return _table(["Length", "Dialogues", "Model", "Accuracy", *["Paper"] * published, *_TESTED], rows)


def label_results(results: Results, split: str) -> str:
    scores = results.scores[split]
    per_label = [
        [
            label_scores((a, b) for a, b in zip(chain(*scores.gold), chain(*run)) if a)["per_label"]
            for run in scores.runs[model]
        ]
        for model in PAPER_SIZES
    ]
    rows = []
    for measure, key in _MEASURES.items():
        for label in results.frequent:
            if seen := per_label[0][0].get(label):
                baseline, *others = (mean(run[label][key] for run in runs) for runs in per_label)
                leads = [f"{100 * other:.2f} ({points(other - baseline)})" for other in others]
                rows.append([measure, label, f"{seen['support']:,}", f"{100 * baseline:.2f}", *leads])
    return _table(["Measure", "Label", "Utterances", *PAPER_SIZES], rows)


def _tested(comparison: Comparison | None) -> list[str]:
    if not comparison:
        return [""] * len(_TESTED)
    interval = " to ".join(map(points, comparison.interval or ()))
    return [points(comparison.difference), interval, f"{comparison.p_value:.3g}", finding(comparison)]


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    cells = ([_MARKUP.sub(r"\\\g<0>", printable(str(cell))) for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)
