"""Codebooks as tables: reading one into a study, writing one out, and the two that CodeAloud ships."""

import re
from collections.abc import Iterator
from pathlib import Path

from django.conf import settings
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotator.codebooks import editing, qdc
from annotator.codebooks.book import Book
from annotator.codebooks.models import Code, Dimension, Kind
from annotator.errors import Refusal, refusing_bad_files
from annotator.formats.table import read_table
from annotator.studies.models import Study

Entry = dict[str, str]  # one code, under the names of `COLUMNS`
LANGUAGES = [code for code, name in settings.LANGUAGES]
WORDED = ("label", "definition", "rules")
PER_LANGUAGE = ("dimension", *WORDED, "examples", "counter_examples")
COLUMNS = ["code", "kind", "roles", "colour", "key", *(f"{part}_{code}" for part in PER_LANGUAGE for code in LANGUAGES)]
SYNONYMS = {
    **{"name": "code", "kode": "code", "kategorie": "code", "category": "code", "color": "colour", "farbe": "colour"},
    **{"description": "definition", "beschreibung": "definition", "regeln": "rules", "taste": "key"},
    **{"example": "examples", "beispiel": "examples", "beispiele": "examples", "ankerbeispiel": "examples"},
}
STARTERS = {
    "self-regulated-learning": (
        gettext_lazy("Self-regulated learning"),
        gettext_lazy("For thinking aloud. Four codes that can overlap: processing, planning, enacting, errors."),
    ),
    "shared-regulation": (
        gettext_lazy("Socially shared regulation"),
        gettext_lazy("For groups at work. Seven codes, one per segment, from planning to off topic."),
    ),
}


def use_starter(study: Study, name: str) -> None:
    load(study, (Path(__file__).parent / "starters" / f"{name}.csv").read_bytes())


@refusing_bad_files()
def load(study: Study, data: bytes, language: str = "en") -> int:
    """Add the codes of a table or a REFI-QDA codebook, and reword those that exist. Returns how many it held.

    `language` is that of the texts whose column names none.
    """
    entries = qdc.read(data, language) if qdc.is_qdc(data) else _table_entries(data, language)
    names = [entry["code"].casefold() for entry in entries]
    if not entries:
        raise Refusal(_("The file holds no codes."))
    if len(entries) > editing.MAX_CODES:
        raise Refusal(_("A codebook holds at most %(limit)s codes.") % {"limit": editing.MAX_CODES})
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise Refusal(_("The file has the code “%(name)s” twice.") % {"name": twice})
    with editing.revising(study):
        for entry in entries:
            _load_entry(study, entry)
    return len(entries)


def _column(header: str, language: str) -> str:
    name = re.sub(r"[\W_]+", "_", header.casefold()).strip("_")
    name = SYNONYMS.get(name, name)
    return f"{name}_{language}" if name in PER_LANGUAGE else name


def _table_entries(data: bytes, language: str) -> list[Entry]:
    table = read_table(data, lambda header: _column(header, language) in COLUMNS)
    header = [_column(name, language) for name in table.header]
    if "code" not in header:
        raise Refusal(_("The table needs a column named “code”."))
    for name in header:
        if name in COLUMNS and header.count(name) > 1:
            raise Refusal(_("Two columns of the table stand for “%(name)s”. Keep one.") % {"name": name})
    entries = [dict(zip(header, row, strict=True)) for row in table.rows]
    for number, entry in zip(table.numbers, entries, strict=True):
        if not entry["code"]:
            raise Refusal(_("Row %(row)s names no code.") % {"row": number})
    return entries


def _texts(entry: Entry, part: str) -> dict[str, str]:
    return {code: text for code in LANGUAGES if (text := entry.get(f"{part}_{code}"))}


def _load_entry(study: Study, entry: Entry) -> None:
    name = editing.column_name(entry["code"])
    code = next((code for code in study.codes.all() if code.name.casefold() == name.casefold()), None)
    wording = {language: dict(texts) for language, texts in code.wording.items()} if code else {}
    for part in WORDED:
        for language, text in _texts(entry, part).items():
            wording.setdefault(language, {})[part] = text
    looks = {part: entry[part] for part in ("colour", "key") if entry.get(part)}
    if code:
        editing.change_code(code, False, wording=wording, **looks)
    else:
        code = editing.add_code(_dimension(study, entry), name, wording, **looks)
    _load_examples(code, entry)


def _load_examples(code: Code, entry: Entry) -> None:
    known = {" ".join(example.text.split()) for example in code.examples.filter(removed=False)}
    for part in ("examples", "counter_examples"):
        for language, text in _texts(entry, part).items():
            for line in text.splitlines():
                if line.strip() and line.strip() not in known:
                    editing.add_example(code, line.strip(), language, counter=part == "counter_examples")


def _dimension(study: Study, entry: Entry) -> Dimension:
    titles, kind = _texts(entry, "dimension") or {"en": "Codes"}, entry.get("kind", "").casefold()
    if kind and kind not in Kind.values:
        raise Refusal(_("The kind of “%(name)s” must be any, one or ordered.") % {"name": entry["code"]})
    for dimension in study.dimensions.all():
        if titles.items() & dimension.titles.items():
            return dimension
    roles = [role.strip() for role in entry.get("roles", "").split(",") if role.strip()]
    return editing.save_dimension(Dimension(study=study), titles, kind or Kind.ANY, roles)


def table_rows(book: Book) -> Iterator[list[str]]:
    for dimension in book.dimensions:
        for code in dimension.codes:
            entry = {"code": code.name, "kind": dimension.kind, "roles": ", ".join(dimension.roles)}
            entry |= {"colour": code.colour, "key": code.key}
            for language in LANGUAGES:
                entry[f"dimension_{language}"] = dimension.titles.get(language, "")
                entry |= {f"{part}_{language}": text for part, text in code.wording.get(language, {}).items()}
            for example in code.examples:
                language = example["language"] if example["language"] in LANGUAGES else "en"
                column = f"{'counter_' if example['counter'] else ''}examples_{language}"
                entry[column] = f"{entry.get(column, '')}\n{' '.join(example['text'].split())}".strip()
            yield [entry.get(column, "") for column in COLUMNS]
