"""WebVTT (Whisper, Zoom, Teams) and SRT, which both build a cue around a line with an arrow."""

import html
import re

from annotator.formats import speakers
from annotator.formats.problems import excerpt, gettext_noop
from annotator.formats.records import Options, Reading, Utterance
from annotator.formats.times import clock_seconds

_TIMING = re.compile(r"([\d:.,]+) *(?:-->|[–—]>|→) *([\d:.,]+)(?:\s+\S+:\S+)*")
_VOICE = re.compile(r"<v(?:\.[^\s<>]+)?\s+([^<>]+)>")
_TAG = re.compile(r"</?(?:[cibuv]|ruby|rt|lang|font)(?:[.\s][^<>]*)?>|<\d[\d:.]+>|\{\\an?\d\}", re.IGNORECASE)
_TEAMS_PIECE = re.compile(r"(.+/\d+)-\d+")


def matches(text: str) -> bool:
    top = text[:5000].lstrip()
    return top.startswith("WEBVTT") or any(_TIMING.fullmatch(line.strip()) for line in top.splitlines()[:12])


def read(text: str, options: Options, reading: Reading) -> None:
    lines = [line.strip() for line in re.split(r"[\r\n]", text)]
    arrows = [index for index, line in enumerate(lines) if line[:1].isdigit() and ":" in line and _is_timing(line)]
    reading.format = "SRT" if arrows and "," in lines[arrows[0]] and "WEBVTT" not in text[:100] else "WebVTT"
    cues = []
    for index, following in zip(arrows, [*arrows[1:], None], strict=False):
        timing = _TIMING.fullmatch(lines[index])
        start, end = (clock_seconds(timing[1]), clock_seconds(timing[2])) if timing else (None, None)
        body = _body(lines, index, following, reading)
        if start is None or end is None or (following is None and not body):
            message = gettext_noop("The cue “%(value)s” is damaged or cut off.")
            reading.reject(index + 1, message, value=excerpt(lines[index]))
            continue
        piece = _TEAMS_PIECE.fullmatch(lines[index - 1])
        for speaker, words in _voices(body):
            cues.append((piece[1] if piece else "", Utterance(words, start, end, speaker, row=index + 1)))
    reading.utterances = _joined(cues) if options.pieces == "join" else [cue for _, cue in cues]
    if not _VOICE.search(text):
        speakers.take_prefixes(reading.utterances)


def _is_timing(line: str) -> bool:
    return "-->" in line or _TIMING.fullmatch(line) is not None


def _body(lines: list[str], index: int, following: int | None, reading: Reading) -> str:
    """The cue's text, without the next cue's id and without comments."""
    block = lines[index + 1 : following]
    if following is not None and block and block[-1] and (block[-1].isdigit() or block[-2:-1] == [""]):
        block.pop()
    paragraphs = [part.strip() for part in "\n".join(block).split("\n\n") if part.strip()]
    spoken = paragraphs[:1] if block and block[0] else []
    for paragraph in paragraphs[len(spoken) :]:
        if re.match(r"\d+$|(?:.*\n)?\d+:\d\d[\d:.,]*(?: +-| +\d+:|$)", paragraph):
            message = gettext_noop("The cue “%(value)s” is damaged or cut off.")
            reading.reject(index + 2 + block.index(paragraph.split("\n")[0]), message, value=excerpt(paragraph))
        elif not re.match(r"NOTE\b|STYLE\b|REGION\b", paragraph):
            spoken.append(paragraph)
    return " ".join(spoken)


def _voices(body: str) -> list[tuple[str, str]]:
    parts = ["", *_VOICE.split(body)]
    pairs = zip(parts[::2], (" ".join(html.unescape(_TAG.sub("", part)).split()) for part in parts[1::2]), strict=True)
    return [(html.unescape(speaker).strip(), words) for speaker, words in pairs if words]


def _joined(cues: list[tuple[str, Utterance]]) -> list[Utterance]:
    """Teams numbers the pieces of an utterance alike, even when another speaker comes between them."""
    whole: dict[object, Utterance] = {}
    for index, (number, cue) in enumerate(cues):
        first = whole.setdefault((number, cue.speaker) if number else index, cue)
        if first is not cue:
            first.text, first.end = f"{first.text} {cue.text}", cue.end
    return list(whole.values())
