"""Resuming `spacy train`: the optimizer restores the weights, and the batcher skips what is done."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from itertools import count
from pathlib import Path

import safetensors
import safetensors.torch
import torch
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import minibatch, registry
from thinc.api import Model

_VERSION = "2"


def _run_digest(model: Model) -> str:
    """Of the network's description, its labels and its corpus: shapes alone fit many runs."""
    run = [model.attrs["description"], model.attrs["cfg"]["labels"], model.attrs.get("corpus")]
    return hashlib.sha256(json.dumps(run, sort_keys=True).encode()).hexdigest()


def _weights(optimizer: torch.optim.Optimizer) -> list[torch.Tensor]:
    return [weight for group in optimizer.param_groups for weight in group["params"]]


def save(path: Path, model: Model, optimizer: torch.optim.Optimizer, steps: int) -> None:
    tensors: dict[str, torch.Tensor] = {}
    for number, weight in enumerate(_weights(optimizer)):
        if weight in optimizer.state:
            state = {"weight": weight.data, **optimizer.state[weight]}
            tensors |= {f"{number}.{name}": tensor for name, tensor in state.items()}
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(path.name + ".partial")
    safetensors.torch.save_file(
        tensors, partial, {"version": _VERSION, "steps": str(steps), "run": _run_digest(model)}
    )
    partial.replace(path)


def restore(path: Path, model: Model, optimizer: torch.optim.Optimizer) -> None:
    if any(node.param_names for node in model.walk()):
        raise ValueError("A checkpoint holds torch weights only, but this model has Thinc weights too")
    if not path.exists():
        return
    if _metadata(path).get("run") != _run_digest(model):
        raise ValueError(f"{path}: this checkpoint is of another model or corpus. Delete it to start afresh.")
    weights = _weights(optimizer)
    for key, tensor in safetensors.torch.load_file(path).items():
        number, name = key.split(".")
        weight = weights[int(number)]
        if name == "weight":
            weight.data.copy_(tensor)
        else:
            optimizer.state[weight][name] = tensor.to(weight.device, copy=True)


def _metadata(path: Path) -> dict[str, str]:
    with safetensors.safe_open(path, "pt") as file:
        return file.metadata()


@registry.batchers("spacy_posdar.resumable.v1")
def build_resumable_batcher_v1(*, size: int, checkpoint: str | None = None) -> Callable:
    """Batches of `size` Docs. Steps that the checkpoint holds get an empty Doc, so every schedule holds."""
    done = int(_metadata(Path(checkpoint))["steps"]) if checkpoint and Path(checkpoint).exists() else 0
    steps = count()

    def batches(examples: Iterable) -> Iterator[list]:
        for batch in minibatch(examples, size):
            if next(steps) < done:
                nothing = Doc(batch[0].reference.vocab)
                batch = [Example(nothing, nothing)]
            yield batch

    return batches
