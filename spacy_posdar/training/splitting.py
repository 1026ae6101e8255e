"""Hold out part of a user's dialogues."""

import random

from ..records import Dialogue

DEV_SHARE = 0.15


def labelled(dialogue: Dialogue) -> int:
    return sum(act.label is not None for act in dialogue.utterances)


def split(dialogues: list[Dialogue], seed: int = 0) -> tuple[list[Dialogue], list[Dialogue]]:
    """Train and dev: whole dialogues or, where they are too few to spare one, the end of each."""
    shuffled = random.Random(seed).sample(dialogues, len(dialogues))
    wanted = DEV_SHARE * sum(map(labelled, dialogues))
    train: list[Dialogue] = []
    dev: list[Dialogue] = []
    held = 0
    for dialogue in shuffled:
        size = labelled(dialogue)
        if size and held < wanted and held + size <= 1.5 * wanted:
            dev.append(dialogue)
            held += size
        else:
            train.append(dialogue)
    if held >= wanted / 2:
        return train, dev
    train, dev = [], []
    for dialogue in dialogues:
        id, utterances = dialogue.id, dialogue.utterances
        rows = [row for row, act in enumerate(utterances) if act.label is not None]
        kept = round(len(rows) * (1 - DEV_SHARE))
        edge = rows[kept] if kept < len(rows) else len(utterances)
        train.append(Dialogue(id, utterances[:edge]))
        dev.append(Dialogue(id, utterances[edge:]))
    return train, [dialogue for dialogue in dev if dialogue.utterances]
