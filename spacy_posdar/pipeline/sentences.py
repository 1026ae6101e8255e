"""Whether a Doc's sentences were set on purpose. A parser's are a by-product, and make poor utterances."""

from inspect import isfunction

from spacy.language import Language
from spacy.tokens import Doc


def set_on_purpose(doc: Doc, nlp: Language) -> bool:
    if not doc.has_annotation("DEP"):
        return True
    # A parser keeps the boundaries that it finds, so it matters what came before it.
    found = False
    for name, pipe in nlp.pipeline:
        assigns = nlp.get_pipe_meta(name).assigns
        if "token.dep" in assigns:
            return found
        # spaCy's recipe for custom boundaries is a plain function, which declares nothing.
        found |= "token.is_sent_start" in assigns or (isfunction(pipe) and not assigns)
    return False
