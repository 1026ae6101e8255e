"""The figures of a model card."""

import csv
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import typer
from spacy.util import minibatch

from spacy_posdar import LiveTagger, catalogue
from spacy_posdar.corpora.concepts import concepts
from spacy_posdar.labels import group_of
from spacy_posdar.pipeline.tagger import DialogueActTagger, tagger_of
from spacy_posdar.records import Dialogue, Utterance
from spacy_posdar.scoring import Match, label_scores, match_acts, precision_and_recall, score_matches
from spacy_posdar.training.augment import unpunctuated
from spacy_posdar.training.readers import read_dialogues

Acts = list[Utterance]
CONDITIONS: dict[str, Callable[[Acts], list[Acts]]] = {
    "as transcribed": lambda acts: [acts],
    "lower case, unpunctuated": lambda acts: [
        [replace(act, text=unpunctuated(act.text), offset=None) for act in acts]
    ],
    "without speakers": lambda acts: [[replace(act, speaker=None) for act in acts]],
    "five-utterance excerpts": lambda acts: [
        [replace(act, responds_to=None) for act in acts[start : start + 5]]
        for start in range(0, len(acts), 5)
    ],
}
app = typer.Typer(add_completion=False, help="MODEL is a ready model's name or a pipeline's folder.")


def _read(corpus: Path) -> list[Dialogue]:
    """A corpus with one utterance a line does not tell its turns, so those are all that a speaker says in a row."""
    dialogues = read_dialogues(corpus)
    if all(len(turn) == 1 for dialogue in dialogues for turn in dialogue.by_turn()):
        for act in (act for dialogue in dialogues for act in dialogue.utterances):
            act.turn = act.offset = None
    return dialogues


def _tag(tagger: DialogueActTagger, gold: Sequence[Dialogue], raw: bool) -> list[Dialogue]:
    """The model gets speakers and text alone: whole turns, or one utterance a line."""
    inputs = [each.as_turns() if raw else Dialogue("", [Utterance(*said) for said in each]) for each in gold]
    return [
        found for batch in minibatch(inputs, 16) for found in tagger.tag(batch, "auto" if raw else "lines")
    ]


def _matches(gold: Sequence[Dialogue], found: Sequence[Dialogue]) -> list[Match]:
    return [
        match for one, other in zip(gold, found) for match in match_acts(one.utterances, other.utterances)
    ]


def _figures(matches: list[Match], raw: bool) -> str:
    scores = score_matches(matches)
    line = f"accuracy {100 * scores['accuracy']:.2f}, macro F1 {100 * scores['macro_f1']:.1f}"
    line += f", ECE {scores['calibration_error']:.3f}"
    if raw:
        joint = sum(not (exact and given and given.label == gold.label) for gold, given, exact, _ in matches)
        line += f", DSER {100 * scores['dser']:.1f}, joint error {100 * joint / len(matches):.1f}"
    return line + (f", link F1 {100 * scores['links']['f']:.1f}" if scores["links"] else "")


@app.command()
def labels(
    model: str,
    corpora: list[Path],
    conditions: int = typer.Option(1, help=f"How many of: {'; '.join(CONDITIONS)}."),
    raw: bool = typer.Option(False, help="Also from raw turns, under the first two conditions."),
    details: bool = typer.Option(False, help="Also each source's accuracy and each label's F1."),
) -> None:
    """Accuracy, calibration, boundaries and links."""
    tagger = tagger_of(catalogue.load(model))
    for corpus in corpora:
        print(corpus)
        dialogues = _read(corpus)
        for number, (name, change) in enumerate(list(CONDITIONS.items())[:conditions]):
            gold = [Dialogue(each.id, part) for each in dialogues for part in change(each.utterances)]
            for whole in (False, True)[: 1 + (raw and number < 2)]:
                found = _tag(tagger, gold, whole)
                matches = _matches(gold, found)
                print(
                    f"  {name}, {'raw turns' if whole else 'given the boundaries'}: {_figures(matches, whole)}"
                )
                if details and whole == raw and not number:
                    _print_details(gold, found)


def _print_details(gold: list[Dialogue], found: list[Dialogue]) -> None:
    pairs = sorted(zip(gold, found), key=lambda pair: pair[0].id)
    for source, own in groupby(pairs, lambda pair: pair[0].id.partition("/")[0]):
        print(f"    {source}: {_figures(_matches(*zip(*own)), True)}")
    per_label = score_matches(_matches(gold, found))["per_label"]
    print("    " + ", ".join(f"{label} {100 * own['f']:.0f}" for label, own in per_label.items()))


def _is_question(act: Utterance | None) -> bool:
    return bool(act and act.label and (group_of(act.label) == "question" or act.label.startswith("elicit_")))


@app.command()
def links(model: str, corpus: Path) -> None:
    """From raw turns: links beside a rule, links to questions, and unanswered questions."""
    gold = _read(corpus)
    found = _tag(tagger_of(catalogue.load(model)), gold, True)
    ruled = [Dialogue("", _next_speaker_rule(each.utterances)) for each in found]
    for name, dialogues in (("model", found), ("next-speaker rule", ruled)):
        counts: Counter[tuple[str, str]] = Counter()
        for one, other in zip(gold, dialogues):
            counts.update(_count_questions(one, other))
        print(f"{name}: link F1 {100 * score_matches(_matches(gold, dialogues))['links']['f']:.1f}")
        for kind in ("answers to questions", "unanswered questions"):
            own = precision_and_recall(*(counts[kind, part] for part in ("right", "given", "gold")))
            print(
                f"  {kind}: " + ", ".join(f"{key.upper()} {100 * own[key]:.1f}" for key in "prf"),
                f"of {own['support']:,}",
            )


def _next_speaker_rule(acts: Acts) -> Acts:
    """The next speaker's first utterance responds: to the last question or call to act, or as a stance."""
    ruled, turns = [replace(act, responds_to=None) for act in acts], []
    for _, own in groupby(enumerate(acts), lambda numbered: numbered[1].speaker):
        turns.append([number for number, _ in own])
    for before, (first, *_) in zip(turns, turns[1:]):  # noqa: RUF007
        calls = [
            n
            for n in before
            if _is_question(acts[n]) or acts[n].label in ("directive", "suggestion", "offer")
        ]
        if calls or acts[first].label in ("agreement", "rejection"):
            ruled[first].responds_to = (calls or before)[-1]
    return ruled


def _count_questions(gold: Dialogue, found: Dialogue) -> Counter[tuple[str, str]]:
    counts: Counter[tuple[str, str]] = Counter()
    matches, acts = match_acts(gold.utterances, found.utterances), found.utterances
    questions = {id(match.predicted) for match in matches if _is_question(match.gold)}
    for match in matches:
        if match.gold.responds_to is not None and _is_question(gold.utterances[match.gold.responds_to]):
            counts.update(
                {("answers to questions", "gold"): 1, ("answers to questions", "right"): match.link_right}
            )
        if match.predicted and match.predicted.responds_to is not None:
            counts["answers to questions", "given"] += id(acts[match.predicted.responds_to]) in questions
    # An answer to the last two turns may lie past the excerpt's end.
    early = sum(map(len, gold.by_turn()[:-2]))
    answered = {act.responds_to for act in gold.utterances}
    linked = {id(acts[act.responds_to]) for act in acts if act.responds_to is not None}
    for number, match in enumerate(matches[:early]):
        is_open = _is_question(match.gold) and number not in answered
        reported = _is_question(match.predicted) and id(match.predicted) not in linked
        for part, holds in (("gold", is_open), ("given", reported), ("right", is_open and reported)):
            counts["unanswered questions", part] += holds
    return counts


@app.command("concepts")
def by_concepts(model: str, corpus: Path, scheme: str) -> None:
    """Against people's labels in another SCHEME, by shared concepts, given the boundaries."""
    gold, theirs = _read(corpus), concepts(scheme)
    ours = concepts(info.scheme if (info := catalogue.models().get(model)) else catalogue.DEFAULT)
    matches = _matches(gold, _tag(tagger_of(catalogue.load(model)), gold, False))
    scores = label_scores(
        (theirs[act.label], ours.get(given.label or "") if given else None)
        for act, given, *_ in matches
        if act.label in theirs
    )
    frequent = {concept: own["f"] for concept, own in scores["per_label"].items() if own["support"] >= 20}
    macro = sum(frequent.values()) / len(frequent)
    print(f"{corpus}: accuracy {100 * scores['accuracy']:.1f}, macro F1 {100 * macro:.1f}")
    print("  " + ", ".join(f"{concept} {100 * f1:.1f}" for concept, f1 in frequent.items()))


@app.command()
def voice(model: str, cases: Path) -> None:
    """CASES has rows of `interrupt` or `confirm`, the agent's words, the caller's, and the right answer."""
    counts: Counter[str] = Counter()
    for kind, agent, caller, right in csv.reader(
        cases.read_text("utf-8").splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE
    ):
        call = LiveTagger(model)
        call.push("agent", agent)
        if kind == "interrupt":
            given = "stop" if call.interrupts("caller", caller) else "go"
        else:
            given = {True: "yes", False: "no", None: "neither"}[call.confirms("caller", caller)]
        counts.update({kind: 1, f"{kind} right": given == right, "false yes": given == "yes" != right})
    print(
        ", ".join(f"{kind} {counts[f'{kind} right']} of {counts[kind]}" for kind in ("interrupt", "confirm"))
    )
    print(f"false yeses: {counts['false yes']}")


if __name__ == "__main__":
    app()
