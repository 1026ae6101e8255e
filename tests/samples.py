"""Made-up dialogues, and small ways to read and train on them."""

import random
import string
from itertools import pairwise
from pathlib import Path

import spacy
from spacy.cli.train import train as spacy_train
from spacy.tokens import DocBin
from spacy.training import Example

from spacy_posdar.dialogue import make_gold_doc
from spacy_posdar.records import Utterance

ROOT = Path(__file__).parent.parent
MODEL = "components.dialogue_act_tagger.model"
TINY = {"embed_width": 16, "word_width": 16, "utterance_width": 16, "decoder_width": 8, "dropout": 0.0}
TEXT = "Ann: Do you live in town?\nBo: No. I moved out last year.\nAnn: Oh, I see."
LINES = {
    "question": ["Do you have a garden?", "Is it far?", "Did they call back?"],
    "statement": ["We moved here in May.", "The bus stops outside.", "My sister keeps bees."],
    "thanks": ["Thanks a lot.", "Thank you."],
}


def acts(doc):
    return [(act._.speaker, act.text, act.label_) for act in doc._.dialogue_acts]


def labels(doc):
    return [act.label_ for act in doc._.dialogue_acts]


def confidences(doc):
    return [act._.confidence for act in doc._.dialogue_acts]


def links(doc):
    return [(act.text, act._.responds_to.text) for act in doc._.dialogue_acts if act._.responds_to]


def made_up(seed, length=8):
    """`(speaker, text, label)` triples in which only the context tells what "Yeah." does."""
    rng = random.Random(seed)
    said = []
    while len(said) < length:
        label = rng.choice(list(LINES))
        said.append((rng.choice("AB"), rng.choice(LINES[label]), label))
        if rng.random() < 0.6:
            said.append((rng.choice("AB"), "Yeah.", "answer" if label == "question" else "backchannel"))
    return said[:length]


def as_text(said):
    return "\n".join(f"{speaker}: {text}" for speaker, text, _ in said)


def examples(nlp, dialogues):
    references = [make_gold_doc(nlp, said) for said in dialogues]
    return [Example(nlp.make_doc(reference.text), reference) for reference in references]


def linked(said):
    """As records, in which an answer responds to the question before it, if another speaker asked it."""
    records = [Utterance(*triple) for triple in said]
    for number, (before, act) in enumerate(pairwise(records)):
        act.responds_to = number if act.label == "answer" and act.speaker != before.speaker else None
    return records


def write_corpus(path, seeds, **options):
    nlp = spacy.blank("en")
    DocBin(
        docs=[make_gold_doc(nlp, linked(made_up(seed)), linked=True, **options) for seed in seeds]
    ).to_disk(path)
    return str(path)


def train(config, folder, overrides, gpu=-1, **options):
    """Stock `spacy train` on made-up dialogues. Gives the last pipeline."""
    folder.mkdir(exist_ok=True)
    paths = {
        "paths.train": write_corpus(folder / "train.spacy", range(24), **options),
        "paths.dev": write_corpus(folder / "dev.spacy", range(100, 108), **options),
    }
    spacy_train(ROOT / "configs" / config, folder, overrides=paths | overrides, use_gpu=gpu)
    return spacy.load(folder / "model-last")


def tiny():
    return {f"{MODEL}.{name}": value for name, value in TINY.items()}


def accuracy(nlp):
    return nlp.evaluate(examples(nlp, map(made_up, range(200, 210))))["dialogue_act_acc"]


def save_bert(folder, width=16, layers=2):
    """A small untrained transformer, whose word pieces are letters."""
    from transformers import BertConfig, BertModel, BertTokenizer

    letters = [*string.ascii_lowercase, *("##" + letter for letter in string.ascii_lowercase)]
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "yeah", *letters, *string.punctuation]
    BertTokenizer(vocab={piece: number for number, piece in enumerate(pieces)}).save_pretrained(folder)
    spacy.util.fix_random_seed(0)
    sizes = {
        "hidden_size": width,
        "intermediate_size": 16,
        "num_hidden_layers": layers,
        "num_attention_heads": 2,
    }
    BertModel(BertConfig(vocab_size=len(pieces), **sizes)).save_pretrained(folder)
    return str(folder)
