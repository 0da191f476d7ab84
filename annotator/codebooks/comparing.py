"""What changed from one version of a codebook to another."""

from collections.abc import Iterator
from typing import NamedTuple

from django.utils.translation import gettext as _

from annotator.codebooks.book import Book, BookCode
from annotator.studies.languages import language_name


class Change(NamedTuple):
    subject: str
    what: str
    before: str = ""
    after: str = ""


def changes(old: Book, new: Book) -> Iterator[Change]:
    before = {code.id: code for code in old.codes}
    kept = {code.id: code.name for code in new.codes if code.id in before}
    earlier = {dimension.id: dimension for dimension in old.dimensions}
    for dimension in new.dimensions:
        if was := earlier.get(dimension.id):
            sides = [
                {
                    _("Title"): " / ".join(side.titles.values()),
                    _("Kind"): side.instruction,
                    _("Speaker roles"): ", ".join(side.roles),
                    _("Order"): ", ".join(kept[code.id] for code in side.codes if code.id in kept),
                }
                for side in (was, dimension)
            ]
            yield from _differences(dimension.title, *sides)
    for code in new.codes:
        if code.id not in before:
            yield Change(code.label, _("Added"), after=code.definition)
            continue
        if code.meaning_since != before[code.id].meaning_since:
            yield Change(code.label, _("New meaning: earlier labels are withdrawn"))
        yield from _differences(code.label, _parts(before[code.id]), _parts(code))
    merged_into = {part[0]: code for code in new.codes for part in code.absorbed}
    for code in old.codes:
        if code.id in merged_into:
            yield Change(code.label, _("Merged into %(code)s") % {"code": merged_into[code.id].label})
        elif code.id not in kept:
            yield Change(code.label, _("Retired"))


def _parts(code: BookCode) -> dict[str, str]:
    titles = {"label": _("Label"), "definition": _("Definition"), "rules": _("Rules")}
    return {
        _("Name"): code.name,
        _("Key"): code.key.upper(),
        _("Colour"): code.colour,
        _("Examples"): "\n".join(example["text"] for example in code.examples if not example["counter"]),
        _("Counter-examples"): "\n".join(example["text"] for example in code.examples if example["counter"]),
    } | {
        f"{titles[part]} ({language_name(language)})": text
        for language, texts in code.wording.items()
        for part, text in texts.items()
    }


def _differences(subject: str, before: dict[str, str], after: dict[str, str]) -> Iterator[Change]:
    for what in before | after:
        if before.get(what, "") != after.get(what, ""):
            yield Change(subject, what, before.get(what, ""), after.get(what, ""))
