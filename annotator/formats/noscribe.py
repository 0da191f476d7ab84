"""noScribe's HTML, where each stretch of speech is an anchor named `ts_START_END_SPEAKER`."""

import html
import re

from annotator.formats.records import Reading, Utterance

_STRETCH = re.compile(r'<a name="ts_(\d{1,10})_(\d{1,10})_?([^"]*)"\s*>((?:(?!<a ).)*?)</a>', re.DOTALL)


def matches(text: str) -> bool:
    return _STRETCH.search(text) is not None


def read(text: str, reading: Reading) -> None:
    reading.format = "noScribe"
    for start, end, label, markup in _STRETCH.findall(text):
        speaker = html.unescape(label).removeprefix("//")
        words = re.sub(r"\[\d\d:\d\d:\d\d\]", "", html.unescape(re.sub(r"<[^<>]*>", "", markup)))
        words = " ".join(words.split()).strip("/ ").removeprefix(f"{speaker}:").strip()
        if not re.fullmatch(r"\(\.+\)|\(\d+ \w+ [Pp]ause\)", words):
            reading.utterances.append(Utterance(words, int(start) / 1000, int(end) / 1000, speaker))
