"""Praat TextGrids, in the long and the short layout."""

import re
from typing import Any

from praatio.utilities import errors, textgrid_io

from annotator.formats import tiers
from annotator.formats.problems import FormatError, gettext_noop
from annotator.formats.records import Options, Reading, Utterance

_ANALYSIS = re.compile(r"\b(phon\w*|words?|wort|wörter|tok\w*|syll\w*|silben?|lemmas?|pos|mau|kan|gloss|transl\w*)\b")


def matches(text: str) -> bool:
    return "ooTextFile" in text[:100] and "TextGrid" in text[:200]


def read(text: str, options: Options, reading: Reading) -> None:
    reading.format = "Praat TextGrid"
    damaged = FormatError(gettext_noop("The file is damaged or cut off. Save or copy it again."))
    text = re.sub(r"[ \t]*[\r\n]", "\n", text.strip()) + "\n"
    try:
        grid = textgrid_io.parseTextgridStr(text, includeEmptyIntervals=True)
    except (errors.PraatioException, ValueError, IndexError) as error:
        raise damaged from error
    # praatio stops quietly where a file ends, so compare with what the file declares.
    declared = re.search(r"<exists>\s*(?:size ?= ?)?(\d{1,6})", text)
    if not declared or int(declared[1]) != len(grid["tiers"]) or not _is_whole(grid["tiers"][-1], text):
        raise damaged
    layers = [_layer(tier) for tier in grid["tiers"]]
    tiers.choose(layers, options, reading)
    chosen = [tier.name for tier in reading.tiers if tier.chosen and tier.count]
    if not options.tiers and len(chosen) > 1 and any(_ANALYSIS.search(name.lower()) for name in chosen):
        message = gettext_noop("The tiers %(tiers)s seem to describe the same speech. Choose which to import.")
        reading.note(message, asks="tiers", tiers=", ".join(chosen))


def _is_whole(last_tier: dict[str, Any], text: str) -> bool:
    top = text[text.rfind(f'"{last_tier["class"]}"') :].split("\n", 5)
    size = re.search(r"(\d{1,9})$", top[4]) if len(top) > 4 else None
    return size is not None and int(size[1]) == len(last_tier["entries"])


def _layer(tier: dict[str, Any]) -> tiers.Layer:
    utterances = [
        Utterance(" ".join(entry[-1].split()), tiers.seconds(entry[0]), tiers.seconds(entry[-2]), tier["name"])
        for entry in tier["entries"]
        if entry[-1].strip()
    ]
    return tiers.Layer(tier["name"], utterances, is_speech=tier["class"] == "IntervalTier")
