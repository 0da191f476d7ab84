"""FOLKER transcriptions (.flk) at every parse level, written from the format's schema."""

import re
from xml.etree.ElementTree import Element

from annotator.formats import tiers
from annotator.formats.records import Options, Reading, Utterance

ROOT = "folker-transcription"
_PAUSES = {"micro": "(.)", "short": "(-)", "medium": "(--)", "long": "(---)"}
_BOUNDARIES = {"high-rise": "?", "rise": ",", "low-rise": ",", "level": "-", "fall": ";", "low-fall": "."}
_ONLY_PAUSES = re.compile(r"(?:\([\d.,-]+\)|\s)*")


def read(root: Element, options: Options, reading: Reading) -> None:
    reading.format = "FOLKER"
    reading.recordings = [recording.get("path", "") for recording in root.iter("recording")]
    timeline = tiers.Timeline([(p.get("timepoint-id", ""), p.get("absolute-time")) for p in root.iter("timepoint")])
    by_speaker: dict[str, list[Utterance]] = {}
    for contribution in root.iter("contribution"):
        text, speaker = _content(contribution), contribution.get("speaker-reference", "")
        if not _ONLY_PAUSES.fullmatch(text):
            start, end = contribution.get("start-reference", ""), contribution.get("end-reference", "")
            by_speaker.setdefault(speaker, []).append(timeline.utterance(text, start, end, speaker))
    tiers.choose([tiers.Layer(name or "-", said, True) for name, said in by_speaker.items()], options, reading)


def _content(element: Element) -> str:
    text = element.text or ""
    for child in element:
        if child.get("transition") == "assimilated":
            text = text.rstrip() + "_" + _content(child)
        else:
            text += _written(child)
        text += child.tail or ""
    return text


def _written(element: Element) -> str:
    """An element in the signs of the GAT conventions, with the spaces that the markup leaves out."""
    match element.tag:
        case "time" | "stress":
            return _content(element)
        case "lengthening":
            return ":" * _count(element, "degree")
        case "pause":
            length = element.get("duration", "micro")
            return f" {_PAUSES.get(length, f'({length})')} "
        case "breathe":
            breath = "h" * _count(element, "length")
            return f" °{breath} " if element.get("type") == "in" else f" {breath}° "
        case "non-phonological" | "comment":
            return f" (({element.get('description') or _content(element).strip()})) "
        case "unintelligible":
            return " " + "+++" * _count(element, "length") + " "
        case "uncertain":
            return f" ({_content(element).strip()}) "
        case "alternative":
            return f"/{_content(element).strip()}"
        case "boundary":
            return f"{_BOUNDARIES.get(element.get('movement', ''), '')} "
    return f" {_content(element)} "


def _count(element: Element, attribute: str) -> int:
    value = element.get(attribute, "")
    return int(value) if re.fullmatch("[1-9]", value) else 1
