"""A pipeline for a user's own labels, trained by spaCy's loop with settings that suit a small table."""

import io
from collections.abc import Callable
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.training.initialize import init_nlp
from spacy.training.loop import train as train_loop
from spacy.util import load_config, registry

from ..catalogue import models
from ..corpora.convert import save_splits
from ..pipeline.tagger import tagger_of
from ..records import Dialogue
from ..scoring import match_acts, score_matches
from .calibrate import calibrate
from .optimizer import build_fix_optimizer_v1
from .warm_start import share_of_english, start_from

_CONFIG = Path(__file__).with_name("table.cfg")
_MODEL = "components.dialogue_act_tagger.model"
_ENGLISH_FROM = 0.7  # share of known words
# Bundled weights bring a licence with them, so they must win by more than a tie.
_WORTH_A_LICENCE = 0.005


class Fitted(NamedTuple):
    nlp: Language
    start: str
    scores: dict[str, Any]


def _steps(words: int) -> int:
    """About 300 for 2,000 rows, and 1,500 for 20,000."""
    return max(100, round(0.36 * words**0.7))


def _plan(start: str, steps: int) -> dict[str, Any]:
    plan: dict[str, Any] = {}
    if start != "scratch":
        # A trained encoder overfits a small table sooner.
        steps //= 2
        plan = {f"{_MODEL}.dropout": 0.5, "training.optimizer.learn_rate.initial_rate": 0.002}
    return plan | {"training.max_steps": steps, "training.eval_frequency": steps + 1}


def fit(
    train: list[Dialogue],
    dev: list[Dialogue],
    *,
    lang: str | None,
    start: str,
    seed: int,
    report: Callable[[int, int], None],
) -> Fitted:
    """`start` is "scratch", a bundled model, or "auto". `report` hears of each step: those done, and all."""
    texts = [text for dialogue in train for _, text in dialogue]
    english = lang == "en" if lang else share_of_english(texts) >= _ENGLISH_FROM
    starts = [start] if start != "auto" else ["scratch", "meeting"] if english else ["scratch"]
    steps = _steps(sum(max(text.count(" ") + 1, len(text) // 8) for text in texts))
    overrides: dict[str, Any] = {
        "nlp.lang": lang or ("en" if english else "xx"),
        "system.seed": seed,
        f"{_MODEL}.english": english,
    }
    plans = {origin: overrides | _plan(origin, steps) for origin in starts}
    total, done = sum(plan["training.max_steps"] + 1 for plan in plans.values()), count(1)
    results: list[Fitted] = []
    with TemporaryDirectory() as name:
        save_splits({"train": train, "dev": dev}, Path(name))
        paths = {f"paths.{split}": str(Path(name, f"{split}.spacy")) for split in ("train", "dev")}
        for origin, plan in plans.items():
            nlp = init_nlp(load_config(_CONFIG, overrides=plan | paths))
            if origin != "scratch":
                start_from(tagger_of(nlp), origin)
            _train(nlp, lambda *_: report(next(done), total))
            results.append(Fitted(nlp, origin, _calibrate_and_score(nlp, dev)))
            build_fix_optimizer_v1()(nlp)
            nlp.config["paths"].update(train=None, dev=None)
    best = max(
        results, key=lambda fitted: fitted.scores["accuracy"] - _WORTH_A_LICENCE * (fitted.start != "scratch")
    )
    best.nlp.meta.update(
        name="dialogue_acts",
        license=f"{info.licence}. {info.credit}" if (info := models().get(best.start)) else "",
        performance={
            "dialogue_act_acc": best.scores["accuracy"],
            "dialogue_act_macro_f": best.scores["macro_f1"],
        },
    )
    return best


def _train(nlp: Language, before_update: Callable) -> None:
    # spaCy's loop takes a callback by its registered name only, and the saved config must not name this one.
    registry.callbacks.register("spacy_posdar.progress", func=lambda: before_update)
    nlp.config["training"]["before_update"] = {"@callbacks": "spacy_posdar.progress"}
    train_loop(nlp, stdout=io.StringIO())
    nlp.config["training"]["before_update"] = None


def _calibrate_and_score(nlp: Language, dev: list[Dialogue]) -> dict[str, Any]:
    tagger = tagger_of(nlp)
    calibrate(tagger, dev, "lines")
    pairs = zip(dev, tagger.tag(dev, "lines"))
    return score_matches(
        [match for gold, found in pairs for match in match_acts(gold.utterances, found.utterances)]
    )
