"""Words that repeat a hint or the problem text: reading aloud and planning look alike in a transcript."""

import re
import unicodedata
from collections.abc import Iterable

RUN = 3  # words in a row; shorter matches are mostly chance
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, kana and Han have no spaces: each sign is a word
MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963"  # accents and vowel signs, which `\w` leaves out
WORD = re.compile(rf"[{UNSPACED}]|(?:(?![{UNSPACED}])[\w{MARKS}])+")


class Echoes:
    def __init__(self, sources: Iterable[str]) -> None:
        self._runs: set[tuple[str, ...]] = set()
        for source in sources:
            words = [_plain(word) for word in WORD.findall(source)]
            self._runs.update(zip(*(words[shift:] for shift in range(RUN)), strict=False))
            if len(words) == RUN - 1:  # a hint of two words, said whole
                self._runs.add(tuple(words))

    def split(self, texts: list[str]) -> list[list[str]]:
        """Each text in parts, plain and echoed by turns. A run of words may go on from one text into the next."""
        if not self._runs:
            return [[text] for text in texts]
        found = [(index, word) for index, text in enumerate(texts) for word in WORD.finditer(text)]
        echoed = self._echoed([_plain(word[0]) for _, word in found])
        cuts: list[list[int]] = [[] for _ in texts]
        for number in sorted(echoed):
            index, word = found[number]
            if cuts[index] and number - 1 in echoed:
                cuts[index][-1] = word.end()
            else:
                cuts[index] += word.span()
        return [
            [text[start:stop] for start, stop in zip([0, *at], [*at, len(text)], strict=True)]
            for text, at in zip(texts, cuts, strict=True)
        ]

    def _echoed(self, words: list[str]) -> set[int]:
        return {
            number
            for length in (RUN - 1, RUN)
            for start in range(len(words) - length + 1)
            if tuple(words[start : start + length]) in self._runs
            for number in range(start, start + length)
        }


def _plain(word: str) -> str:
    return unicodedata.normalize("NFKC", word).casefold()
