"""Put a trained component into a ready model's folder: calibrated on dev, and in half precision."""

import shutil
from pathlib import Path

import safetensors.torch
import spacy
import typer

from spacy_posdar.models import storage
from spacy_posdar.pipeline.base import NetworkPipe
from spacy_posdar.pipeline.tagger import DialogueActTagger
from spacy_posdar.training.calibrate import calibrate, calibrate_cues, calibrate_heads, calibrate_segmenter
from spacy_posdar.training.readers import read_dialogues


def main(
    model: Path,
    folder: Path,
    dev: Path = typer.Option(help="A .spacy file, or excerpts as JSONL."),
    voice: Path | None = typer.Option(None, help="Held-out cases with cues, for a model that has that head."),
) -> None:
    """FOLDER is a part of a model, such as spacy_posdar/pretrained/general/tagger."""
    (pipe,) = (pipe for _, pipe in spacy.load(model).pipeline if isinstance(pipe, NetworkPipe))
    gold = read_dialogues(dev)
    if not isinstance(pipe, DialogueActTagger):
        pipe.cfg["follows_punctuation"] = True
        for act in (act for dialogue in gold for act in dialogue.utterances):
            act.turn = act.offset = None  # whole turns, whatever the corpus's lines
        calibrate_segmenter(pipe, gold)
    elif pipe.network.settings.boundaries:
        calibrate_heads(pipe, gold)
    else:
        calibrate(pipe, gold, "lines")
    if voice:
        calibrate_cues(pipe, read_dialogues(voice))
    files = storage.to_files(pipe.model)
    weights = safetensors.torch.load(storage.content(files[storage.WEIGHTS]))
    halved = safetensors.torch.save({key: tensor.half() for key, tensor in weights.items()})
    shutil.rmtree(folder, ignore_errors=True)
    storage.write_files({storage.META: files[storage.META], storage.WEIGHTS: halved}, folder)
    print(f"{folder}: {len(halved) / 1e6:.1f} MB")


if __name__ == "__main__":
    typer.run(main)
