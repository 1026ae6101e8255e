"""The `utterance_segmenter` component, which finds the utterances inside a turn."""

from collections.abc import Callable, Iterable, Sequence

from spacy.language import Language
from spacy.pipeline import Sentencizer
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Model

from ..catalogue import DEFAULT
from ..doc.turns import Located, Turns, tokenize
from ..models.architectures import build_boundaries_v1
from ..models.excerpt import Excerpt
from . import scorer as _scorers  # noqa: F401 (registers the default scorer)
from .base import NetworkPipe

# For each of some texts, the offsets inside it at which another utterance starts.
Cutter = Callable[[Sequence[str]], list[list[int]]]


@Language.factory(
    "utterance_segmenter",
    assigns=["token.is_sent_start"],
    default_config={
        "model": {"@architectures": "spacy_posdar.Boundaries.v1"},
        "pretrained": DEFAULT,
        "augmenter": None,
        "scorer": {"@scorers": "spacy_posdar.segmentation_scorer.v1"},
    },
    default_score_weights={"utterance_recall": 1.0, "dser": 0.0},
)
def make_segmenter(
    nlp: Language,
    name: str,
    model: Model,
    pretrained: str,
    augmenter: Callable | None,
    scorer: Callable | None,
) -> "UtteranceSegmenter":
    return UtteranceSegmenter(nlp, model, name, pretrained=pretrained, augmenter=augmenter, scorer=scorer)


class UtteranceSegmenter(NetworkPipe):
    """Sets sentence boundaries on a Doc that has none. It reads each turn alone, so it never crosses speakers."""

    part, default_model = "segmenter", build_boundaries_v1

    def predict(self, docs: Iterable[Doc]) -> list[tuple[Turns, Located]]:
        """Each Doc's turns and utterances."""
        dialogues = [Turns(doc) for doc in docs]
        return list(zip(dialogues, cut_turns(dialogues, self.find_cuts)))

    def set_annotations(self, docs: Iterable[Doc], predictions: Iterable[tuple[Turns, Located]]) -> None:
        """Make each utterance a sentence."""
        for turns, located in predictions:
            turns.mark_utterances(located.chars)

    def _outputs(self, labels: list[str], examples: int) -> int:
        return 1 + len(labels)

    def _excerpts(self, examples: list[Example], labels: list[str]) -> list[Excerpt]:
        excerpts = super()._excerpts(examples, labels)
        # Whatever the Docs' lines, it learns on all that one speaker says in a row.
        for excerpt in excerpts:
            for utterance in excerpt.utterances:
                utterance.turn = utterance.offset = None
        return excerpts


def cut_turns(dialogues: Sequence[Turns], cutter: Cutter) -> list[Located]:
    """The utterances of each: its sentences or, if it has none, what the cutter finds."""
    found = [turns.cut() for turns in dialogues]
    uncut = [number for number, turns in enumerate(dialogues) if not turns.has_sentences]
    cuts = iter(cutter([turn.text for number in uncut for turn in found[number].utterances]))
    for number in uncut:
        starts = found[number].chars[0].tolist()
        found[number] = dialogues[number].cut([start + offset for start in starts for offset in next(cuts)])
    return found


def cut_at_punctuation(nlp: Language, texts: Sequence[str]) -> list[list[int]]:
    """spaCy's sentencizer, for the languages that no ready segmenter knows."""
    docs = [tokenize(nlp, text) for text in texts]
    flags = Sentencizer().predict(docs) if docs else []
    return [
        [token.idx for token, starts in zip(doc, own) if starts and token.i] for doc, own in zip(docs, flags)
    ]
