"""Train the runs that a study lacks with stock `spacy train`, and keep their predictions."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event, Lock

import spacy

from spacy_posdar.doc.gold import dialogue_of
from spacy_posdar.errors import InputError
from spacy_posdar.pipeline.tagger import tagger_of
from spacy_posdar.reports.comparison import Labels

from .corpus import Corpus
from .models import cooling_config, study_configs
from .store import Plan, Study

_ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "PYTHONUNBUFFERED": "1",
    "SPACY_CONFIG_OVERRIDES": "",  # would change a run behind its stored settings
}
# Pipelines are loaded and run in this process, one at a time.
_PREDICTING = Lock()


def plan_study(folder: Path, corpus: Corpus, configs: Path, epochs: int, cool_down: bool = False) -> Study:
    texts = study_configs(configs, len(corpus.docs["train"]), epochs)
    study = Study(folder, Plan(corpus.digest, epochs, texts, corpus.gold, cool_down))
    study.save()
    return study


def train_pending(study: Study, corpus: Corpus, seeds: int, jobs: int, gpu_id: int) -> None:
    """After a failure no run starts, and those under way are finished and kept."""
    pending = study.pending(seeds)
    print(f"{len(pending)} of {seeds * len(study.plan.configs)} runs to train", flush=True)
    failed = Event()

    def attempt(run: tuple[str, int]) -> None:
        try:
            if not failed.is_set():
                _train(study, corpus, *run, gpu_id)
        except BaseException:
            failed.set()
            raise

    with ThreadPoolExecutor(jobs) as pool:
        list(pool.map(attempt, pending))


def _train(study: Study, corpus: Corpus, model: str, seed: int, gpu_id: int) -> None:
    folder, text, paths = study.model_folder(model, seed), study.plan.configs[model], corpus.training_paths
    if study.plan.cool_down:
        start = study.uncooled.model_folder(model, seed) / "model-best"
        if not (study.uncooled.run_path(model, seed).exists() and start.exists()):
            _train(study.uncooled, corpus, model, seed, gpu_id)
        text, paths = cooling_config(text), {**paths, "paths.start": str(start)}
    folder.mkdir(parents=True, exist_ok=True)
    config, log = folder / "config.cfg", folder / "train.log"
    config.write_text(text, encoding="utf-8")
    options = {"output": folder, "gpu-id": gpu_id, "system.seed": seed, **paths}
    command = [sys.executable, "-m", "spacy", "train", str(config)]
    command += [word for key, value in options.items() for word in (f"--{key}", str(value))]
    name = f"{model}, seed {seed}{', cool-down' * study.plan.cool_down}"
    print(f"{name}: training; see {log}", flush=True)
    started = time.monotonic()
    with log.open("wb") as stream:
        status = subprocess.call(command, stdout=stream, stderr=stream, env=os.environ | _ENVIRONMENT)
    seconds = round(time.monotonic() - started, 1)
    if status:
        raise InputError(f"{log}: spacy train ended with status {status}; this log has its output")
    with _PREDICTING:
        predictions = _predict(folder / "model-best", corpus)
    study.add(model, seed, seconds, "GPU" if gpu_id >= 0 else "one CPU thread", predictions)
    print(f"{name}: finished in {seconds / 60:.1f} min", flush=True)


def _predict(path: Path, corpus: Corpus) -> dict[str, Labels]:
    tagger = tagger_of(spacy.load(path))
    return {
        split: [
            [act.label for act in found.utterances]
            for found in tagger.tag([dialogue_of(doc) for doc in corpus.docs[split]], "lines")
        ]
        for split in ("dev", "test")
    }
