"""Every change to a codebook. Each ends by writing the newest version."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from django.db import transaction
from django.db.models import Max
from django.utils.translation import gettext as _

from annotator.codebooks.book import Book
from annotator.codebooks.comparing import changes
from annotator.codebooks.models import Code, Dimension, Example, Kind, Version
from annotator.corpus.models import Segment
from annotator.errors import Refusal
from annotator.studies import audit
from annotator.studies.models import Act, Study

# Okabe and Ito's colours first, which stay distinct under colour blindness.
COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#7b61c9", "#8c6d31", "#6b7280", "#b8b02c"]
DESK_KEYS = "0nfsdr"  # no code, note, flag, skip, definitions, replay
CODE_KEYS = "123456789" + "".join(key for key in "qwetyuiopaghjklzxcvbm" if key not in DESK_KEYS)
MAX_CODES = 200
# Columns of the exports, and the endings that they add to a code's name.
COLUMNS = frozenset(
    {"id", "session", "group", "language", "speaker", "start", "end", "text", "coder", "round", "purpose", "time"}
    | {"event_before", "event_after", "problem", "codebook_version", "random_sample", "inclusion_probability"}
    | {"machine_summary"}
)
COLUMN_PATTERN = re.compile(r".*_(status|score|predicted)|(before|after|answer|event|attribute|extra)_.*")
_revising: ContextVar[Version | None] = ContextVar("revising", default=None)


@contextmanager
def revising(study: Study) -> Iterator[Version]:
    """Change the codebook inside this block. A sealed version is followed by a new one, if anything differs."""
    if outer := _revising.get():
        yield outer
        return
    with transaction.atomic():
        Study.objects.select_for_update().get(pk=study.pk)  # one editor at a time; SQLite has one writer anyway
        last = study.versions.select_for_update().last()
        version = last if last and not last.sealed else Version(study=study, number=last.number + 1 if last else 1)
        token = _revising.set(version)
        try:
            yield version
        finally:
            _revising.reset(token)
        content = _content(study)
        if last is None or content != last.content:
            study.versions.update_or_create(number=version.number, defaults={"content": content})
            found = changes(Book(last or Version(number=0)), Book(Version(number=0, content=content)))
            audit.record(
                study, Act.CODEBOOK, f"v{version.number}: " + "; ".join(f"{c.subject} ({c.what})" for c in found)
            )


def save_dimension(dimension: Dimension, titles: Mapping[str, str], kind: str, roles: Sequence[str] = ()) -> Dimension:
    with revising(dimension.study):
        if dimension.kind == Kind.ANY and kind != Kind.ANY and _was_used(dimension):
            raise Refusal(_("Earlier answers may hold several of these codes. Add a new dimension for one choice."))
        dimension.titles, dimension.kind, dimension.roles = dict(titles), kind, list(roles)
        dimension.save()
    return dimension


def add_code(dimension: Dimension, name: str, wording: Mapping[str, Any] | None = None, **looks: str) -> Code:
    """`looks` may hold a `colour` and a `key`; by default the code gets the next free ones."""
    study = dimension.study
    with revising(study):
        if study.codes.count() >= MAX_CODES:
            raise Refusal(_("A codebook holds at most %(limit)s codes.") % {"limit": MAX_CODES})
        code = Code(
            study=study,
            dimension=dimension,
            position=(study.codes.aggregate(last=Max("position"))["last"] or 0) + 1,
            name=name.strip(),
            wording=wording or {},
            colour=looks.get("colour") or next_colour(study),
            key=looks.get("key") or free_key(study),
        )
        _save(code)
    return code


def change_code(code: Code, new_meaning: bool = False, **fields: Any) -> None:
    """Change `name`, `wording`, `colour` or `key`. A new meaning withdraws the code's earlier labels."""
    with revising(code.study) as version:
        for field, value in fields.items():
            setattr(code, field, value)
        if new_meaning:
            code.meaning_since = version.number
        _save(code)


def move_code(code: Code, up: bool) -> None:
    with revising(code.study):
        siblings = code.dimension.codes.filter(retired=False)
        above, below = siblings.filter(position__lt=code.position), siblings.filter(position__gt=code.position)
        if neighbour := above.last() if up else below.first():
            code.position, neighbour.position = neighbour.position, code.position
            Code.objects.bulk_update([code, neighbour], ["position"])


def set_retired(code: Code, retired: bool) -> None:
    with revising(code.study):
        if code.merged_into_id:
            raise Refusal(_("This code was merged into another, and cannot come back."))
        code.retired, code.key = retired, "" if retired else code.key or free_key(code.study)
        code.save()


def merge_code(code: Code, into: Code) -> None:
    """A mapping: no answer changes, and from now on those that chose `code` count for `into`."""
    with revising(code.study) as version:
        if code == into or code.dimension_id != into.dimension_id or into.retired or code.merged_into_id:
            raise Refusal(_("A code can be merged only into another code of its dimension that is in use."))
        code.retired, code.key, code.merged_into, code.merged_since = True, "", into, version.number
        code.save()


def add_example(code: Code, text: str, language: str, counter: bool, segment: Segment | None = None) -> None:
    with revising(code.study):
        code.examples.get_or_create(text=text, language=language, counter=counter, segment=segment, removed=False)


def remove_example(example: Example) -> None:
    with revising(example.code.study):
        Example.objects.filter(pk=example.pk).update(removed=True)


def next_colour(study: Study) -> str:
    return COLOURS[study.codes.count() % len(COLOURS)]


def free_key(study: Study) -> str:
    taken = set(study.codes.filter(retired=False).values_list("key", flat=True))
    return next((key for key in CODE_KEYS if key not in taken), "")


def column_name(text: str) -> str:
    """A name for a code that collides with no other column: the text itself wherever that is possible."""
    name = text.strip()[:90]
    return f"({name})" if _is_reserved(name) else name


def _was_used(dimension: Dimension) -> bool:
    sealed = dimension.study.versions.filter(sealed=True)
    return any(used.id == dimension.pk for version in sealed for used in Book(version).dimensions)


def _is_reserved(name: str) -> bool:
    return name.casefold() in COLUMNS or bool(COLUMN_PATTERN.fullmatch(name.casefold()))


def _save(code: Code) -> None:
    others = list(code.study.codes.exclude(pk=code.pk))
    code.key = code.key.lower()
    named = {"name": code.name, "key": code.key.upper()}
    if not 0 < len(code.name) <= 100:
        raise Refusal(_("A code needs a name of at most 100 characters."))
    if _is_reserved(code.name):
        raise Refusal(_("“%(name)s” could be mistaken for another column of the export. Choose another name.") % named)
    if any(other.name.casefold() == code.name.casefold() for other in others):
        raise Refusal(_("There is a code named “%(name)s” already, perhaps a retired one.") % named)
    if code.key and (len(code.key) > 1 or code.key not in CODE_KEYS):
        raise Refusal(_("The key %(key)s is not free. Use 1 to 9, or a letter other than D, F, N, R and S.") % named)
    if code.key and any(other.key == code.key and not other.retired for other in others):
        raise Refusal(_("Another code has the key %(key)s.") % named)
    if not re.fullmatch(r"#[0-9a-fA-F]{6}", code.colour):
        raise Refusal(_("Write the colour of “%(name)s” like #0072b2.") % named)
    code.save()


def _content(study: Study) -> dict[str, Any]:
    codes = list(study.codes.prefetch_related("examples"))
    dimensions = [
        {"id": dimension.pk, "titles": dimension.titles, "kind": dimension.kind, "roles": dimension.roles}
        | {"codes": [_entry(code, codes) for code in codes if code.dimension_id == dimension.pk and not code.retired]}
        for dimension in study.dimensions.all()
    ]
    return {"dimensions": [dimension for dimension in dimensions if dimension["codes"]]}


def _entry(code: Code, codes: list[Code]) -> dict[str, Any]:
    examples = [
        {"text": example.text, "language": example.language, "counter": example.counter, "segment": example.segment_id}
        for example in code.examples.all()
        if not example.removed
    ]
    fields = {field: getattr(code, field) for field in ("id", "name", "wording", "colour", "key", "meaning_since")}
    return fields | {"examples": examples, "absorbed": _absorbed(code, codes)}


def _absorbed(code: Code, codes: list[Code]) -> list[list[Any]]:
    found: list[list[Any]] = []
    for part in codes:
        if part.merged_into_id == code.pk:
            found.append([part.pk, part.meaning_since, part.merged_since])
            for earlier, since, merged in _absorbed(part, codes):
                found.append([earlier, max(since, part.meaning_since), merged])
    return found
