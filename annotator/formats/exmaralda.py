"""EXMARaLDA basic transcriptions (.exb)."""

from xml.etree.ElementTree import Element

from annotator.formats import tiers
from annotator.formats.records import Options, Reading

ROOT = "basic-transcription"


def read(root: Element, options: Options, reading: Reading) -> None:
    reading.format = "EXMARaLDA"
    reading.recordings = [file.get("url", "") for file in root.iter("referenced-file")]
    timeline = tiers.Timeline([(point.get("id", ""), point.get("time")) for point in root.iter("tli")])
    order = {name: position for position, name in enumerate(timeline.times)}
    names = {speaker.get("id"): (speaker.findtext("abbreviation") or "").strip() for speaker in root.iter("speaker")}
    layers = []
    for tier in root.iter("tier"):
        speaker, is_speech = names.get(tier.get("speaker")) or tier.get("speaker", ""), tier.get("type") == "t"
        events = [event for event in tier.iter("event") if (event.text or "").strip()]
        events.sort(key=lambda event: order.get(event.get("start", ""), 0))
        # Events are cut at overlaps, even inside words, and bring their own spaces; a tier of tokens has none.
        glue = "" if any((event.text or "").endswith(" ") for event in events) else " "
        utterances = []
        for run in _runs(events) if is_speech and options.pieces != "keep" else [[event] for event in events]:
            text = glue.join(event.text or "" for event in run)
            utterances.append(timeline.utterance(text, run[0].get("start", ""), run[-1].get("end", ""), speaker))
        name = tier.get("display-name") or f"{speaker} [{tier.get('category', '')}]".strip()
        layers.append(tiers.Layer(name, utterances, is_speech))
    tiers.choose(layers, options, reading)


def _runs(events: list[Element]) -> list[list[Element]]:
    runs: list[list[Element]] = []
    for event in events:
        if runs and runs[-1][-1].get("end") == event.get("start"):
            runs[-1].append(event)
        else:
            runs.append([event])
    return runs
