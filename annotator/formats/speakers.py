"""Telling a speaker's name before a colon from the start of a sentence."""

import re
from collections import Counter

from annotator.formats.records import Utterance

_PREFIX = re.compile(r"([^\W_][^:\n?!\"“”]{0,49}?) ?[:：](?:\s+|$|(?=[^\W\d_]))")
_PARTICLES = {"de", "del", "der", "den", "di", "da", "van", "von", "la", "le", "al", "bin", "zu"}


def looks_like_name(text: str) -> bool:
    words = re.sub(r"\([^()]*\)", "", text).split()
    if not 0 < len(words) <= 4 or len(text) > 50 or not any(map(str.isalpha, text)) or re.search(r"[?!:]", text):
        return False
    return len(words) == 1 or all(not word[0].islower() or word in _PARTICLES for word in words)


def split_prefix(text: str) -> tuple[str, str]:
    """Whatever stands before a colon and might be a name, and the rest."""
    match = _PREFIX.match(text)
    return (match[1], text[match.end() :]) if match else ("", text)


def accepted_names(texts: list[str]) -> set[str]:
    """Where most lines have a prefix, each that looks like a name or recurs; elsewhere it takes more."""
    counts = Counter(name for text in texts if (name := split_prefix(text)[0]))
    if sum(count for name, count in counts.items() if looks_like_name(name) or count > 2) * 2 >= len(texts):
        return {name for name, count in counts.items() if looks_like_name(name) or (count > 1 and name.count(" ") < 3)}
    return {
        name
        for name, count in counts.items()
        if looks_like_name(name) and (count > 1 or name.isupper() or name[-1].isdigit())
    }


def take_prefixes(utterances: list[Utterance]) -> None:
    """Move `Name: ` from the text to the speaker, in the utterances that have none."""
    unnamed = [utterance for utterance in utterances if not utterance.speaker]
    names = accepted_names([utterance.text for utterance in unnamed])
    for utterance in unnamed:
        name, rest = split_prefix(utterance.text)
        if name in names:
            utterance.speaker, utterance.text = name, rest
