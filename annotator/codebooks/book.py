"""A version of the codebook as plain values. Everything but the editor reads the codebook through this."""

from collections.abc import Collection, Mapping
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.utils.translation import get_language

from annotator.codebooks.models import Kind, Version
from annotator.studies.models import Study


def in_readers_language(texts: Mapping[str, str]) -> tuple[str, str]:
    """The language and text that suit the reader: in their own language, else in the first that has one."""
    filled = {language: text for language, text in texts.items() if text}
    language = next((wanted for wanted in (get_language(), "en", *filled) if wanted in filled), "")
    return language, filled.get(language, "")


@dataclass(frozen=True)
class BookCode:
    id: int
    name: str
    wording: dict[str, dict[str, str]]
    colour: str
    key: str
    meaning_since: int
    examples: list[dict[str, Any]]  # text, language, counter, segment
    absorbed: list[list[int]]  # per code merged into this one: its id, its `meaning_since`, the version of the merge

    def worded(self, part: str) -> tuple[str, str]:
        return in_readers_language({language: texts.get(part, "") for language, texts in self.wording.items()})

    @property
    def label(self) -> str:
        return self.worded("label")[1] or self.name

    @property
    def definition(self) -> str:
        return self.worded("definition")[1]

    @property
    def rules(self) -> str:
        return self.worded("rules")[1]

    @property
    def language(self) -> str:
        return self.worded("definition")[0]

    def value_in(self, chosen: Collection[int], covers: Collection[int], version: int) -> int | None:
        """1 or 0 as an answer or resolution under `version` has this code; None if it says nothing of it."""
        if version < self.meaning_since:
            return None
        parts = [self.id, *(code for code, since, merged in self.absorbed if since <= version < merged)]
        asked = [code for code in parts if code in covers]  # a merged code may be younger than the answer
        return int(any(code in chosen for code in asked)) if asked else None


@dataclass(frozen=True)
class BookDimension:
    id: int
    titles: dict[str, str]
    kind: str
    roles: list[str]
    codes: list[BookCode]

    @property
    def title(self) -> str:
        return in_readers_language(self.titles)[1]

    @property
    def instruction(self) -> str:
        return str(Kind(self.kind).label)

    @property
    def exclusive(self) -> bool:
        return self.kind != Kind.ANY

    def applies_to(self, roles: Collection[str]) -> bool:
        return not self.roles or any(role.casefold() in map(str.casefold, self.roles) for role in roles)


class Book:
    """Retired codes, and dimensions without a code, are not in it."""

    def __init__(self, version: Version) -> None:
        self.version, self.number = version, version.number
        self.dimensions = [
            BookDimension(**dimension | {"codes": [BookCode(**code) for code in dimension["codes"]]})
            for dimension in version.content.get("dimensions", [])
        ]

    @cached_property
    def codes(self) -> list[BookCode]:
        return [code for dimension in self.dimensions for code in dimension.codes]

    def without_examples_from(self, segments: Collection[int]) -> "Book":
        book = Book(deepcopy(self.version))
        for code in book.codes:
            code.examples[:] = [example for example in code.examples if example["segment"] not in segments]
        return book

    def covered(self, roles: Collection[str]) -> list[int]:
        """The codes that a coder is asked about on a segment with these speaker roles."""
        return sorted(
            code.id for dimension in self.dimensions if dimension.applies_to(roles) for code in dimension.codes
        )


def current_book(study: Study) -> Book:
    return Book(study.versions.last() or Version(study=study, number=1))


def book_in_use(study: Study) -> Book:
    """The current version, sealed: call this wherever answers or rulings will refer to it."""
    version = study.versions.last() or Version.objects.get_or_create(study=study, number=1)[0]
    if not version.sealed:
        Version.objects.filter(pk=version.pk).update(sealed=True)
        version.refresh_from_db()
    return Book(version)
