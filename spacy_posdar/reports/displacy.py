"""The acts' colours for displacy, which finds them through an entry point."""

from spacy_posdar.labels import SCHEMES, glossary
from spacy_posdar.reports.colours import label_colours

# Halfway to white, since displacy writes in black on them.
COLOURS = {
    label.upper(): "#" + bytes((part + 255) // 2 for part in colour).hex()
    for scheme in reversed(SCHEMES)
    for label, colour in label_colours(entry.label for entry in glossary(scheme)).items()
}
