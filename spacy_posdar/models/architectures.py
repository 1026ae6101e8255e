"""The registered architectures. Each only describes a network, which `wrapper` builds."""

from dataclasses import asdict, fields
from typing import Any

from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model
from thinc.types import Floats2d

from ..nn.positions import position_encodings
from ..nn.seq2seq import Hyperparameters
from . import bases, wrapper
from . import tok2vec as tok2vec_words
from .excerpt import Excerpt
from .lexicon import ENGLISH_SPELLINGS, Lexicon

# In word pieces. Attention costs more in a longer window, and the margins in a shorter one.
_WINDOW, _MARGIN = 320, 24


@registry.architectures("spacy_posdar.Seq2Seq.v1")
def build_seq2seq_v1(
    *,
    embed_width: int = 128,
    word_width: int = 128,
    utterance_width: int = 128,
    decoder_width: int = 64,
    position: str = "relative",
    position_width: int = 32,
    dropout: float = 0.2,
    speakers: bool = True,
    shortcut: bool = True,
    relu: bool = False,
    previous_label: str = "predicted",
    forward_only: bool = False,
    bfloat16: bool = True,
    min_count: int = 2,
    max_words: int = 30000,
    affixes: list[int] = [3],  # noqa: B006 (spaCy copies defaults into the config, which has no tuples)
    hashed_rows: int = 4096,
    english: bool = True,
    tok2vec: Model[list[Doc], list[Floats2d]] | None = None,
    boundaries: bool = False,
    links: bool = False,
    cues: bool = False,
    transformer: str | None = None,
    rank: int = 16,
    frozen_layers: int = 2,
) -> Model:
    """See docs/training.md for the arguments."""
    arguments = locals()
    if position not in position_encodings:
        raise ValueError(
            f"position: got {position!r}, expected one of {sorted(position_encodings.get_all())}"
        )
    if previous_label not in ("gold", "predicted"):
        raise ValueError(f"previous_label: got {previous_label!r}, expected 'gold' or 'predicted'")
    if forward_only and position == "relative":
        raise ValueError("A forward-only model cannot know a dialogue's length: expected another position")
    if tok2vec is not None and (boundaries or transformer):
        raise ValueError(
            "A tok2vec layer reads whole utterances: expected neither boundaries nor transformer"
        )
    settings = {field.name: arguments[field.name] for field in fields(Hyperparameters)}
    lexicon = {
        name: arguments[name] for name in ("min_count", "max_words", "affixes", "hashed_rows", "english")
    }
    base = transformer and {"name": transformer, "rank": rank, "frozen_layers": frozen_layers}
    layers = [] if tok2vec is None else [tok2vec]
    return wrapper.make_model(
        "dialogue_seq2seq", _init, layers, settings=settings, lexicon=lexicon, base=base
    )


@registry.architectures("spacy_posdar.Boundaries.v1")
def build_boundaries_v1(
    *,
    embed_width: int = 64,
    width: int = 96,
    depth: int = 2,
    dropout: float = 0.1,
    max_words: int = 6000,
    english: bool = True,
) -> Model:
    """A network for `utterance_segmenter`."""
    settings = {"embed_width": embed_width, "width": width, "depth": depth, "dropout": dropout}
    lexicon = {
        "min_count": 2,
        "max_words": max_words,
        "affixes": [3],
        "hashed_rows": 2048,
        "english": english,
    }
    return wrapper.make_model("utterance_boundaries", _init, settings=settings, lexicon=lexicon, base=None)


def _init(model: Model, X: list[Excerpt], Y: Floats2d) -> None:
    options = model.attrs["options"]
    description = {"settings": options["settings"], "outputs": Y.shape[1], "lexicon": None}
    if model.layers:
        description["input_width"] = tok2vec_words.initialize(model.layers[0], X)
    elif base := options["base"]:
        identity = bases.identify(bases.find_base(base))
        description["transformer"] = base | identity | {"window": _WINDOW, "margin": _MARGIN}
    else:
        description["lexicon"] = _describe_lexicon(X, **options["lexicon"])
    wrapper.build(model, description)


def _describe_lexicon(
    excerpts: list[Excerpt],
    *,
    min_count: int,
    max_words: int,
    english: bool,
    affixes: list[int],
    hashed_rows: int,
) -> dict[str, Any]:
    lexicon = Lexicon(hashed_rows, list(affixes), ENGLISH_SPELLINGS if english else {})
    texts = (utterance.text for excerpt in excerpts for utterance in excerpt.utterances)
    return asdict(lexicon.fitted(texts, min_count, max_words))
