"""Transcripts as running text: Otter, f4, noScribe, aTrain, and typed by hand with or without times."""

import re
from dataclasses import dataclass
from itertools import pairwise

from annotator.formats import speakers
from annotator.formats.problems import excerpt, gettext_noop
from annotator.formats.records import Reading, Utterance
from annotator.formats.times import clock_seconds

_TIME = r"\d{1,3}:\d\d(?::\d\d)?(?:[.,]\d{1,3})?"
_STAMP = rf"[\[(]?(?P<start>{_TIME})(?: *(?:-->|[-–—]) *(?P<end>{_TIME}))?[\])]?"
_STAMPED = re.compile(rf"(?:(?P<name>[^\W_][^:\[]{{0,49}}?)(?P<gap> ?:\s*|\s+))??{_STAMP}(?::|\s+[-–]|)(?:\s+|$)")
_F4 = re.compile(r"#(\d{1,3}:\d\d(?::\d\d)?(?:[-.,]\d{1,3})?)#")
_CLOSING = re.compile(rf"[\[(]({_TIME})[\])]$")
_INLINE = re.compile(rf"\[({_TIME})\]")
_CREDIT = re.compile(r"Transcribed by (https://)?otter\.ai\S*|Transcription for .*", re.IGNORECASE)
_NOBODY = {"unknown speaker", "unknown"}


@dataclass(slots=True)
class _Line:
    number: int
    text: str
    speaker: str = ""
    start: float | None = None
    end: float | None = None


def read(text: str, reading: Reading) -> None:
    numbered = ((number, line.strip()) for number, line in enumerate(re.split(r"[\r\n]", text), 1))
    lines = [_Line(number, line) for number, line in numbered if line and not _CREDIT.fullmatch(line)]
    if _stamps_close_lines(lines):
        for line in lines:
            line.text = _CLOSING.sub(r"#\1#", line.text)
    if any(_F4.search(line.text) for line in lines):
        reading.format, reading.utterances = "f4", _f4(lines, reading)
        return
    _take_stamps(lines, reading)
    if any(line.start is not None for line in lines):
        reading.format, reading.utterances = "Timed text", _timed(lines, reading)
    else:
        _take_names(lines)
        reading.format, reading.utterances = "Text", _untimed(lines)


def _stamps_close_lines(lines: list[_Line]) -> bool:
    """Whether most lines end in a bracketed time after their words, as in f4."""
    closed = [line for line in lines if _CLOSING.search(line.text) and not _STAMPED.match(line.text)]
    return len(closed) > len(lines) / 2


def _take_names(lines: list[_Line]) -> None:
    unnamed = [line for line in lines if line.text and not line.speaker]
    names = speakers.accepted_names([line.text for line in unnamed]) | {line.speaker for line in lines}
    for line in unnamed:
        name, rest = speakers.split_prefix(line.text)
        if name and name in names:
            line.speaker, line.text = name, rest


def _take_stamps(lines: list[_Line], reading: Reading) -> None:
    found = [(line, match) for line in lines if (match := _STAMPED.match(line.text))]
    is_habit = len(found) > max(len(lines) / 2, 1)
    certain = {match["name"] for _, match in found if _is_label(match, is_habit)}
    # "Around 10:30 we stopped" has the shape of a stamped line, so a bare word must be a speaker elsewhere too.
    found = [(line, match) for line, match in found if match["name"] in certain]
    if len(found) * 10 < len(lines) and all(line.text[match.end() :] and "[" not in match[0] for line, match in found):
        return
    for line, match in found:
        line.speaker, line.text = match["name"] or "", line.text[match.end() :]
        name, tab, rest = line.text.partition("\t")
        if tab and not line.speaker and speakers.looks_like_name(name):
            line.speaker, line.text = name.strip(), rest.strip()
        line.start = _seconds(match["start"], line, reading)
        line.end = _seconds(match["end"], line, reading) if match["end"] else None
    if found:
        _take_names(lines)


def _is_label(match: re.Match[str], is_habit: bool) -> bool:
    if not match["name"]:
        return True
    set_apart = match["gap"] != " " or match[0][len(match["name"]) + 1] in "[("
    alone = match.end() == len(match.string)
    return (speakers.looks_like_name(match["name"]) and (set_apart or alone or is_habit)) or (set_apart and alone)


def _seconds(stamp: str, line: _Line, reading: Reading) -> float | None:
    seconds = clock_seconds(stamp)
    if seconds is None:
        reading.reject(line.number, gettext_noop("“%(value)s” is not a possible time."), value=excerpt(stamp))
    return seconds


def _timed(lines: list[_Line], reading: Reading) -> list[Utterance]:
    utterances: list[Utterance] = []
    speaker, heading = "", 0
    for line, following in zip(lines, [*lines[1:], _Line(0, "")], strict=True):
        last = utterances[-1] if utterances else None
        awaits_words = last is not None and not last.text
        if line.start is None and not awaits_words and _announces_speaker(line, following):
            speaker = line.speaker or line.text
        elif last and awaits_words and line.start is None:
            last.speaker, last.text = last.speaker or line.speaker, line.text
        elif line.start is not None or (line.speaker and last):
            utterances.append(Utterance(line.text, line.start, line.end, line.speaker or speaker, row=line.number))
        elif last:
            last.text = f"{last.text} {line.text}"
        else:
            heading += 1
    if heading:
        reading.note(gettext_noop("Lines above the first time are left out as a heading: %(count)s."), count=heading)
    timed = [utterance for utterance in utterances if utterance.start is not None]
    if backwards := [later.row for earlier, later in pairwise(timed) if (later.start or 0) < (earlier.start or 0)]:
        message = gettext_noop("The time in row %(number)s is earlier than the one above it. Utterances go by time.")
        reading.note(message, number=backwards[0])
    for utterance in utterances:
        if utterance.speaker.casefold() in _NOBODY:
            utterance.speaker = ""
    return [piece for utterance in utterances for piece in _split_at_stamps(utterance)]


def _announces_speaker(line: _Line, following: _Line) -> bool:
    """A name on a line of its own, above stamped lines that have words and no name."""
    if following.start is None or following.speaker or not following.text:
        return False
    return not line.text or (speakers.looks_like_name(line.text) and line.text[-1] not in ".,]")


def _split_at_stamps(utterance: Utterance) -> list[Utterance]:
    first, *rest = _INLINE.split(utterance.text)
    pieces = [Utterance(first.strip(), utterance.start, None, utterance.speaker, row=utterance.row)]
    for stamp, words in zip(rest[::2], rest[1::2], strict=True):
        pieces.append(
            Utterance(
                words.strip().removeprefix("- "), clock_seconds(stamp), None, utterance.speaker, row=utterance.row
            )
        )
    pieces[-1].end = utterance.end
    return pieces


def _untimed(lines: list[_Line]) -> list[Utterance]:
    """A line is an utterance, except that the lines directly below a named one carry it on."""
    utterances: list[Utterance] = []
    previous = 0
    for line in lines:
        last = utterances[-1] if utterances else None
        if last and last.speaker and not line.speaker and (line.number == previous + 1 or not last.text):
            last.text = f"{last.text} {line.text}".strip()
        else:
            utterances.append(
                Utterance(line.text, speaker=line.speaker or (last.speaker if last else ""), row=line.number)
            )
        previous = line.number
    return utterances


def _f4(lines: list[_Line], reading: Reading) -> list[Utterance]:
    """A stamp ends the words before it and starts those after it, which covers both of f4's habits."""
    names = speakers.accepted_names([_F4.sub("", line.text).strip() for line in lines])
    utterances: list[Utterance] = []
    now, speaker = 0.0, ""
    for line in lines:
        parts = _F4.split(line.text)
        for words, stamp in zip(parts[::2], [*parts[1::2], ""], strict=True):
            name, rest = speakers.split_prefix(words.strip())
            speaker, words = (name, rest) if name in names else (speaker, words.strip())
            moment = _seconds(stamp, line, reading) if stamp else None
            if words:
                utterances.append(Utterance(words, now, moment, speaker, row=line.number))
            now = now if moment is None else moment
    return utterances
