"""From text to embedding rows. It reads characters, so no tokenizer or vocab of the host plays a part."""

import re
import string
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, count
from zlib import crc32

import numpy as np
import torch

from ..nn.batch import Words
from .excerpt import Excerpt

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # Thai, Lao, kana and Han: one character a word
# A word keeps its punctuation and clitics, also where tokenized text has put a space before them.
WORD = re.compile(
    rf"(?:[^\s—…{_UNSPACED}]++|\S)[—…]*+(?: (?:[.,?!;:…]+|n['’]t|['’](?:s|m|d|re|ve|ll))(?!\S))*",
)
_MARKS = string.punctuation + "—–…¿¡«»。、，！？"
_PLAIN = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"', "…": "...", " ": ""})
_ENDINGS = {"!": ".", ";": ",", ":": ",", "—": "-", "–": "-", "。": ".", "！": ".", "？": "?", "，": ","}

_MOST_KNOWN, _LONGEST_KNOWN = 60_000, 40  # words whose features are kept between calls; their characters

# Ways to type or transcribe one English word.
ENGLISH_SPELLINGS = {
    variant: word
    for word, variants in {
        "okay": "ok o.k k kk kay okey",
        "uh-huh": "mm-hmm mm-hm mhm mmhmm mmhm mm-mm-hmm um-hum uhhuh uh-hum mhmm",
        "huh-uh": "uh-uh nuh-uh",
        "hm": "hmm hmmm",
        "um": "umm uhm erm",
        "uh": "uhh er",
        "yeah": "yea yeh yah",
        "yep": "yup",
        "thanks": "thx thanx",
        "please": "pls plz",
        "sorry": "sry",
        "don't": "dont",
        "can't": "cant",
        "didn't": "didnt",
        "doesn't": "doesnt",
        "isn't": "isnt",
        "i'm": "im",
        "i've": "ive",
        "that's": "thats",
        "what's": "whats",
        "you're": "youre",
        "good-bye": "goodbye",
    }.items()
    for variant in variants.split()
}


@dataclass
class Lexicon:
    """A word's features: itself (row 0 if unknown), its marks and case, its last mark, and its affixes."""

    hashed_rows: int
    affixes: list[int]
    spellings: dict[str, str]
    words: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._rows = {word: row for row, word in enumerate(self.words, 1)}
        self._known: dict[str, bytes] = {}

    @property
    def word_rows(self) -> int:
        return len(self.words) + 1

    def fitted(self, texts: Iterable[str], min_count: int, max_words: int) -> "Lexicon":
        counts: Counter[str] = Counter()
        for written, times in Counter(chain.from_iterable(map(WORD.findall, texts))).items():
            counts[self._analyse(written)[0]] += times
        words = [word for word, times in counts.most_common(max_words) if times >= min_count]
        return Lexicon(self.hashed_rows, self.affixes, self.spellings, words)

    def _analyse(self, written: str) -> tuple[str, str]:
        """The word, and its shape: `"Well,` gives `well` and `"X,`."""
        if not written.isalpha():
            written = written.replace(" ", "") if written.isascii() else written.translate(_PLAIN)
        bare = written.strip(_MARKS)
        word = bare.lower()
        shape = written.replace(bare, "x" if bare == word else "X", 1) if bare else written
        return self.spellings.get(word, word), shape

    def _hash(self, feature: str) -> int:
        return len(self.words) + 1 + crc32(feature.encode(errors="replace")) % self.hashed_rows

    def _features(self, written: str) -> bytes:
        """The word's rows, and last its number of characters, as int64."""
        word, shape = self._analyse(written)
        features = [self._rows.get(word, 0)]
        for length in self.affixes:
            features += self._hash("<" + word[:length]), self._hash(word[-length:] + ">")
        last = "?" if "?" in shape else shape.rstrip("\"')]»")[-1:].lower()
        features += self._hash(" " + shape), self._hash("  " + _ENDINGS.get(last, last))
        packed = array("q", [*features, len(written) - written.count(" ")]).tobytes()
        if len(written) <= _LONGEST_KNOWN:
            self._known[written] = packed
        return packed

    def encode(self, excerpts: Sequence[Excerpt], device: torch.device) -> Words:
        distinct, texts = _number(utterance.text for excerpt in excerpts for utterance in excerpt.utterances)
        split = [WORD.findall(text) or [""] for text in distinct]
        written, rows = _number(chain.from_iterable(split))
        if len(self._known) > _MOST_KNOWN:
            self._known = {}
        known = self._known.get
        packed = bytearray().join([known(word) or self._features(word) for word in written])
        features = np.frombuffer(packed, np.int64).reshape(len(written), -1)
        table = torch.as_tensor(features[:, :-1].copy(), device=device)
        return Words(table, rows, np.fromiter(map(len, split), np.int64), texts, features[:, -1])


def _number(items: Iterable[str]) -> tuple[list[str], np.ndarray]:
    """The distinct items, and each item's number among them."""
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    indices = np.fromiter(map(numbers.__getitem__, items), np.int64)
    return list(numbers), indices
