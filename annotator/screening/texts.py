"""Stimuli and responses as terms."""

import re
from collections.abc import Sequence
from importlib.util import find_spec

from annotator.coding.desk.echoes import WORD

HANGUL = re.compile("[\uac00-\ud7af]")
NOUNS = ("NNG", "NNP")  # Kiwi's tags for common and proper nouns


def terms(texts: Sequence[str]) -> tuple[list[list[str]], str]:
    """Each text's terms, and what they are: "words", "korean-nouns", or "korean-words" without the tokenizer."""
    korean = 2 * sum(bool(HANGUL.search(text)) for text in texts) > len(texts)
    if korean and find_spec("kiwipiepy"):
        from kiwipiepy import Kiwi

        kiwi = Kiwi()
        return [[token.form for token in kiwi.tokenize(text) if token.tag in NOUNS] for text in texts], "korean-nouns"
    return [WORD.findall(text.casefold()) for text in texts], "korean-words" if korean else "words"
