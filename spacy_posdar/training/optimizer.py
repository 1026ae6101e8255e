"""Adam for torch weights: one fused step, and clipping by the global norm, which Thinc's own lacks."""

from collections.abc import Callable, Iterable
from itertools import groupby
from pathlib import Path
from typing import Any

import torch
from spacy.language import Language
from spacy.util import registry
from thinc.api import Model, Optimizer, PyTorchShim

from ..nn.adapter import layer_of
from . import checkpoints


@registry.optimizers("spacy_posdar.Adam.v1")
def build_adam_v1(
    *,
    learn_rate: float | Iterable[float] = 0.001,
    weight_decay: float = 0.0,
    decoupled: bool = True,
    max_norm: float = 1.0,
    beta2: float = 0.999,
    transformer_rate_scale: float = 1.0,
    layer_decay: float = 1.0,
    checkpoint: str | None = None,
    checkpoint_every: int = 100,
) -> Optimizer:
    """See docs/training.md for the arguments."""
    optimizer = Adam(
        learn_rate,  # type: ignore[arg-type]
        L2=weight_decay,
        L2_is_weight_decay=decoupled,
        beta2=beta2,
        grad_clip=max_norm,
        use_averages=False,
    )
    optimizer.transformer_rate_scale, optimizer.layer_decay = transformer_rate_scale, layer_decay
    optimizer.checkpoint = Path(checkpoint) if checkpoint else None
    optimizer.checkpoint_every = checkpoint_every
    return optimizer


@registry.callbacks("spacy_posdar.fix_optimizer.v1")
def build_fix_optimizer_v1(*, keep_checkpoint: bool = True) -> Callable[[Language], Language]:
    """Fills in the optimizer's variables, which `spacy debug data` and `nlp.resume_training()` cannot read."""

    def fill_in(nlp: Language) -> Language:
        optimizer = nlp.config.interpolate()["training"]["optimizer"]
        if not keep_checkpoint:
            optimizer.pop("checkpoint", None)
        nlp.config["training"]["optimizer"] = optimizer
        return nlp

    return fill_in


class Adam(Optimizer):
    """Our components hand it their whole model. Thinc's own weights take the usual way, through `__call__`."""

    transformer_rate_scale: float
    layer_decay: float
    checkpoint: Path | None
    checkpoint_every: int

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._optimizers: dict[int, torch.optim.Optimizer] = {}
        self._steps = 0

    def step_schedules(self) -> None:
        super().step_schedules()
        self._steps += 1

    def _transformer_groups(self, module: torch.nn.Module) -> list[dict[str, Any]]:
        layers = [
            (layer, [weight for _, weight in named])
            for layer, named in groupby(module.named_parameters(), key=lambda named: layer_of(named[0]) or 0)
        ]
        top = max(layer for layer, _ in layers)
        return [
            {"params": weights, "scale": self.transformer_rate_scale * self.layer_decay ** (top - layer)}
            for layer, weights in layers
        ]

    def _start(self, model: Model) -> torch.optim.Optimizer:
        own, *others = (
            shim._model for node in model.walk() for shim in node.shims if isinstance(shim, PyTorchShim)
        )
        groups = [{"params": [weight for weight in own.parameters() if weight.requires_grad], "scale": 1.0}]
        groups += [group for module in others for group in self._transformer_groups(module)]
        optimizer = (torch.optim.AdamW if self.L2_is_weight_decay else torch.optim.Adam)(
            groups,
            betas=(self.b1, self.b2),
            eps=self.eps,
            weight_decay=self.L2,
            fused=True,
        )
        if self.checkpoint:
            checkpoints.restore(self.checkpoint, model, optimizer)
        return optimizer

    def update_torch(self, model: Model, rate_scale: float) -> None:
        if not model.shims:
            return
        key = model.shims[0].id
        if key not in self._optimizers:
            self._optimizers[key] = self._start(model)
        optimizer = self._optimizers[key]
        weights = [weight for group in optimizer.param_groups for weight in group["params"]]
        gradients = [weight.grad for weight in weights if weight.grad is not None]
        if not gradients:
            return
        if self.grad_clip:
            # The fused step divides by `grad_scale`, which saves a pass over the gradients.
            norm = torch.stack([flat.dot(flat) for flat in map(torch.ravel, gradients)]).sum().sqrt()
            optimizer.grad_scale = (norm / self.grad_clip).clamp(min=1)  # type: ignore[attr-defined]
        for group in optimizer.param_groups:
            group["lr"] = self.learn_rate * rate_scale * group["scale"]
        optimizer.step()
        optimizer.zero_grad()
        if self.checkpoint and (self._steps + 1) % self.checkpoint_every == 0:
            checkpoints.save(self.checkpoint, model, optimizer, self._steps + 1)
