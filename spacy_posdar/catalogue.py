"""From a name, folder or package to a pipeline. A model is a folder whose `meta.json` describes it.

Listing the models imports neither spaCy nor torch.
"""

import json
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.metadata import distributions, entry_points
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .errors import InputError

if TYPE_CHECKING:
    from spacy.language import Language

DEFAULT, DEFAULT_LIVE = "general", "live"
FACTORY = "dialogue_act_tagger"
# Each entry point names a package whose subfolders are models.
ENTRY_POINTS = "spacy_posdar_models"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class ModelInfo:
    name: str
    folder: Path
    description: str
    architecture: str
    scheme: str
    licence: str
    languages: list[str]
    # The folders of the "tagger" and the "segmenter": one and the same where the tagger finds its own utterances.
    parts: dict[str, str] = field(default_factory=dict)
    credit: str = ""
    forward_only: bool = False
    links: bool = False
    # For a model that another distribution holds: the command that installs it.
    install: str | None = None

    def check_installed(self) -> None:
        if self.install:
            raise InputError(f"The model {self.name} ({self.licence}) is not installed. {self.install}")

    def part(self, kind: str) -> Path:
        self.check_installed()
        return self.folder / self.parts[kind]

    @cached_property
    def labels(self) -> tuple[str, ...]:
        return tuple(json.loads((self.part("tagger") / "meta.json").read_bytes())["component"]["labels"])

    @property
    def notice(self) -> str:
        """The terms, which go wherever the weights are saved."""
        return f"From spacy-posdar's model `{self.name}`.\n\nLicence: {self.licence}. {self.credit}\n"


@cache
def models() -> dict[str, ModelInfo]:
    """Every ready model by its name, the default first."""
    found = {}
    for package in [
        f"{__package__}.pretrained",
        *(point.module for point in entry_points(group=ENTRY_POINTS)),
    ]:
        for file in sorted(Path(str(files(package))).glob("*/meta.json")):
            meta = json.loads(file.read_bytes())
            if meta.pop("version") <= FORMAT_VERSION:
                known = {key: value for key, value in meta.items() if key in ModelInfo.__dataclass_fields__}
                found[file.parent.name] = ModelInfo(file.parent.name, file.parent, **known)
    return dict(sorted(found.items(), key=lambda named: (not named[0].startswith(DEFAULT), named[0])))


def model_info(name: str, option: str = "pretrained") -> ModelInfo:
    if name not in models():
        raise InputError(f"{option}: got {name!r}, expected one of {', '.join(models())}")
    return models()[name]


def check_model(model: str) -> None:
    """Refuse a mistyped name without the seconds that importing spaCy takes."""
    if model in models():
        models()[model].check_installed()
    elif not (Path(model, "config.cfg").is_file() or any(distributions(name=model))):
        raise InputError(f"{model}: not {', '.join(models())}, a pipeline's folder or an installed package")


def load(model: str | Path = DEFAULT, **config: Any) -> "Language":
    """A ready model by its name, with this component config, or a trained pipeline by its folder or package."""
    check_model(model := str(model))
    import spacy

    if info := models().get(model):
        nlp = spacy.blank(info.languages[0] if len(info.languages) == 1 else "xx")
        nlp.add_pipe(FACTORY, config={"pretrained": model, **config})
        nlp.meta["license"] = info.licence
        return nlp
    try:
        nlp = spacy.load(model)
    except Exception as error:
        raise InputError(f"{model}: cannot load this pipeline: {' '.join(str(error).split())}") from error
    if FACTORY not in nlp.pipe_factories.values():
        raise InputError(f"{model}: this pipeline has no {FACTORY}")
    return nlp
