"""The transformer under an adapter: finding it, fetching it, and making sure that it is the right one."""

import hashlib
import os
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

import torch

from ..errors import InputError, MissingExtra
from ..nn.products import has_bfloat16

FOLDER_VARIABLE = "POSDAR_BASE_MODEL"
WEIGHTS = "model.safetensors"
FILES = (
    WEIGHTS,
    "config.json",
    "tokenizer*.json",
    "special_tokens_map.json",
    "vocab.*",
    "merges.txt",
    "*.model",
)


def require_transformers() -> Any:
    # On CUDA, transformers would fetch kernels from the Hub, and fail offline.
    os.environ.setdefault("USE_HUB_KERNELS", "0")
    try:
        return import_module("spacy_transformers.layers.transformer_model")
    except ImportError:
        raise MissingExtra(
            "A transformer model needs the 'transformers' extra: in the clone, run pip install '.[transformers]'"
        ) from None


def find_base(base: dict[str, Any]) -> Path:
    """The folder of the transformer that `base` names: the user's own, the Hub's cache, or a download."""
    require_transformers()
    from huggingface_hub import snapshot_download

    name, revision = base["name"], base.get("revision")
    if Path(name).is_dir():
        return Path(name)
    if folder := os.environ.get(FOLDER_VARIABLE):
        return Path(folder)
    with suppress(OSError):
        cached = Path(
            snapshot_download(name, revision=revision, allow_patterns=list(FILES), local_files_only=True)
        )
        if (cached / WEIGHTS).exists():
            return cached
    size = f" ({base['bytes'] / 1e6:,.0f} MB)" if "bytes" in base else ""
    print(f"Downloading {name}{size} from the Hugging Face Hub. It is kept for next time.", file=sys.stderr)
    try:
        return Path(snapshot_download(name, revision=revision, allow_patterns=list(FILES)))
    except Exception as error:
        raise InputError(
            f"{name}: the download failed ({type(error).__name__}). Connect to the network, or set "
            f"{FOLDER_VARIABLE} to a folder that holds that model."
        ) from error


def identify(folder: Path) -> dict[str, Any]:
    """What tells these weights from any others."""
    if not (folder / WEIGHTS).is_file():
        raise InputError(f"{folder}: expected a transformer, with its weights in {WEIGHTS}")
    with (folder / WEIGHTS).open("rb") as file:
        found = {"sha256": hashlib.file_digest(file, "sha256").hexdigest(), "bytes": file.tell()}
    return found | ({"revision": folder.name} if folder.parent.name == "snapshots" else {})


def load_base(folder: Path, base: dict[str, Any], device: torch.device, bfloat16: bool) -> tuple[Any, Any]:
    """The transformer and its tokenizer."""
    loading = require_transformers()
    from transformers.utils import logging

    if identify(folder)["sha256"] != base["sha256"]:
        raise InputError(
            f"{folder}: this is not the transformer that the model was trained on. "
            f"Expected {base['name']}, revision {base.get('revision', 'unknown')}."
        )
    # Its report on the masked-language head, which we do not use, would only alarm.
    verbosity, had_bar = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        loaded = loading.huggingface_from_pretrained(folder, {}, {})
    finally:
        logging.set_verbosity(verbosity)
        if had_bar:
            logging.enable_progress_bar()
    transformer = loaded.transformer.to(
        torch.bfloat16 if bfloat16 and has_bfloat16(device) else torch.float32
    )
    transformer.pooler = None
    if device.type == "cpu":
        transformer.set_attn_implementation("eager")  # on windows this short, the fused kernel is slower
    return transformer, loaded.tokenizer
