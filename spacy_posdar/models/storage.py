"""A model as files: `meta.json` describes it, and the weights are safetensors."""

import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from thinc.api import Model

from . import bases, wrapper

# 2 added the heads beside the labels, and adapters.
FORMAT_VERSION = 2
META, WEIGHTS, TOK2VEC, LICENCE, BASE = "meta.json", "weights.safetensors", "tok2vec", "LICENCE.md", "base/"
# A file's content, or where it lies: a transformer is too large to read for the sake of copying it.
Files = dict[str, bytes | Path]


def content(file: bytes | Path) -> bytes:
    return file.read_bytes() if isinstance(file, Path) else file


def list_files(folder: Path) -> Files:
    return {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*")) if path.is_file()}


def below(files: Files, prefix: str) -> Files:
    return {name.removeprefix(prefix): file for name, file in files.items() if name.startswith(prefix)}


def write_files(files: Files, folder: Path) -> None:
    for name, file in files.items():
        target = folder / name
        target.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(file, bytes):
            target.write_bytes(file)
        elif not (target.exists() and target.samefile(file)):
            shutil.copyfile(file, target)


def to_files(model: Model) -> Files:
    attrs = model.attrs
    # A model that was loaded keeps its version, and with it its fingerprint.
    version = attrs.get("version", FORMAT_VERSION)
    stored = {"version": version, "component": attrs["cfg"], "model": attrs["description"]}
    files: Files = {META: json.dumps(stored).encode(), WEIGHTS: wrapper.save_weights(wrapper.network(model))}
    if model.layers:
        files[TOK2VEC] = model.layers[0].to_bytes()
    if attrs.get("licence"):
        files[LICENCE] = attrs["licence"].encode()
    if folder := attrs["base_folder"]:
        files |= {BASE + path.name: path for pattern in bases.FILES for path in folder.glob(pattern)}
    return files


def from_files(model: Model, files: Files, name: str) -> None:
    if missing := [file for file in (META, WEIGHTS, *(TOK2VEC for _ in model.layers)) if file not in files]:
        raise ValueError(f"{name}: the model lacks {', '.join(missing)}. Train it, or save it again.")
    stored = json.loads(content(files[META]))
    if stored["version"] > FORMAT_VERSION:
        raise ValueError(
            f"{name}: the saved model has format version {stored['version']}, "
            f"expected at most {FORMAT_VERSION}. Upgrade spacy-posdar."
        )
    for layer in model.layers:
        layer.from_bytes(content(files[TOK2VEC]))
    # Loading must not draw from the host program's random numbers.
    with torch.random.fork_rng(devices=[]):
        wrapper.build(model, stored["model"], _base_folder(model, below(files, BASE)))
    wrapper.load_weights(wrapper.network(model), content(files[WEIGHTS]), model.attrs["device"])
    licence = content(files.get(LICENCE, b"")).decode()
    model.attrs.update(cfg=stored["component"], version=stored["version"], licence=licence)


def _base_folder(model: Model, files: Files) -> Path | None:
    weights = files.get(bases.WEIGHTS)
    if not isinstance(weights, bytes):
        return weights and weights.parent
    # transformers loads from a folder only. This one lasts as long as the model.
    folder = model.attrs["temporary"] = TemporaryDirectory()
    write_files(files, Path(folder.name))
    return Path(folder.name)
