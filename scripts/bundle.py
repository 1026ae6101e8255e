"""Put a trained component into the package: calibrated on dev, and in half precision."""

from pathlib import Path

import safetensors.torch
import spacy
import typer
from spacy_posdar.pipeline.stored import BUNDLED, StoredPipe

from spacy_posdar.pipeline.segmenter import UtteranceSegmenter
from spacy_posdar.training.calibrate import calibrate, calibrate_segmenter
from spacy_posdar.training.readers import build_windows_v1, read_docs


def main(model: Path, name: str, dev: Path = typer.Option()) -> None:
    """NAME is a folder of spacy_posdar/pretrained, such as conversation/tagger."""
    nlp = spacy.load(model)
    (pipe,) = (pipe for _, pipe in nlp.pipeline if isinstance(pipe, StoredPipe))
    if isinstance(pipe, UtteranceSegmenter):
        pipe.cfg["follows_punctuation"] = True
        calibrate_segmenter(pipe, list(build_windows_v1(path=dev, whole_turns=True)(nlp)))
    else:
        calibrate(nlp, list(read_docs(nlp, dev)))
    pipe.to_disk(BUNDLED / name)
    file = BUNDLED / name / "weights.safetensors"
    weights = safetensors.torch.load(file.read_bytes())
    file.write_bytes(safetensors.torch.save({key: tensor.half() for key, tensor in weights.items()}))
    print(f"{name}: {file.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    typer.run(main)
