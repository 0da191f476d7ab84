"""ELAN annotation documents (.eaf). pympi is not used: it parses only paths, and without a guard against entities."""

from xml.etree.ElementTree import Element

from annotator.formats import tiers
from annotator.formats.records import Options, Reading

ROOT = "ANNOTATION_DOCUMENT"
_LONGEST_CHAIN = 50


def read(root: Element, options: Options, reading: Reading) -> None:
    reading.format = "ELAN"
    reading.recordings = [media.get("MEDIA_URL", "") for media in root.iter("MEDIA_DESCRIPTOR")]
    slots = [(slot.get("TIME_SLOT_ID", ""), slot.get("TIME_VALUE")) for slot in root.iter("TIME_SLOT")]
    timeline = tiers.Timeline(slots, per_second=1000)
    by_id = {annotation.get("ANNOTATION_ID", ""): annotation for annotation in root.iterfind("TIER/ANNOTATION/*")}
    layers = []
    for tier in root.iter("TIER"):
        name = tier.get("TIER_ID", "")
        utterances = [
            timeline.utterance(text, *_slots(annotation, by_id), tier.get("PARTICIPANT") or name)
            for annotation in tier.iterfind("ANNOTATION/*")
            if (text := annotation.findtext("ANNOTATION_VALUE", "").strip())
        ]
        layers.append(tiers.Layer(name, utterances, is_speech=not tier.get("PARENT_REF")))
    tiers.choose(layers, options, reading)


def _slots(annotation: Element, by_id: dict[str, Element]) -> tuple[str, str]:
    """A reference annotation borrows its parent's times, sometimes through a chain."""
    for _ in range(_LONGEST_CHAIN):
        if (parent := annotation.get("ANNOTATION_REF", "")) not in by_id:
            break
        annotation = by_id[parent]
    return annotation.get("TIME_SLOT_REF1", ""), annotation.get("TIME_SLOT_REF2", "")
