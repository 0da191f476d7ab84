"""The JSON of Whisper, WhisperX and whisper.cpp. Whisper's TSV is an ordinary table."""

import math
from typing import Any

from annotator.formats.problems import gettext_noop
from annotator.formats.records import Reading, Utterance
from annotator.formats.table import json_text

_SEGMENT_KEYS = {"start", "end", "text"}


def matches(document: Any) -> bool:
    if not isinstance(document, dict):
        return False
    for name, keys in (("segments", _SEGMENT_KEYS), ("transcription", {"offsets", "text"})):
        items = document.get(name)
        if isinstance(items, list) and (not items or any(isinstance(i, dict) and keys <= i.keys() for i in items)):
            return True
    return False


def read(document: dict[str, Any], reading: Reading) -> None:
    native = isinstance(document.get("segments"), list)
    reading.format = "whisper.cpp" if not native else "WhisperX" if "word_segments" in document else "Whisper JSON"
    result = document.get("result")
    reading.language = json_text((result if isinstance(result, dict) else document).get("language"))
    for number, segment in enumerate(document["segments" if native else "transcription"], 1):
        try:
            if native:
                start, end = _seconds(segment["start"], 1), _seconds(segment["end"], 1)
            else:
                start, end = _seconds(segment["offsets"]["from"], 1000), _seconds(segment["offsets"]["to"], 1000)
            text, speaker = json_text(segment["text"]), json_text(segment.get("speaker"))
        except (KeyError, TypeError, ValueError):
            reading.reject(number, gettext_noop("This segment lacks its text, or a number for its start or end."))
        else:
            reading.utterances.append(Utterance(text, start, end, speaker, row=number))


def _seconds(value: str, per_second: int) -> float:
    if not math.isfinite(float(value)):
        raise ValueError(value)
    return round(float(value) / per_second, 3)
