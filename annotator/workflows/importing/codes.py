"""Storing a coded sheet's codes, coders and answers, and taking them away again."""

from contextlib import suppress
from functools import cache

from django.db import transaction
from django.db.models import ProtectedError
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from annotator.codebooks import editing
from annotator.codebooks.book import Book, current_book
from annotator.codebooks.models import Code, Dimension, Kind
from annotator.coding import imported
from annotator.coding.models import Answer, Resolution, Round
from annotator.corpus.models import Batch, Segment, Utterance
from annotator.formats.records import CodeColumn
from annotator.studies import team
from annotator.workflows.importing.plan import Plan
from annotator.workflows.importing.rows import Ids
from annotator.workflows.models import Import


def add_codes(record: Import, plan: Plan) -> dict[str, int]:
    """Add the codes that the codebook lacks, and return every code's id by the sheet's name for it."""
    ids, added = dict(plan.known_codes), dict[str, int]()
    columns = [column for source in plan.sources if not source.skipped for column in source.reading.code_columns]
    with transaction.atomic():
        for column in columns:
            alike = [c for c in columns if c.holds_names == column.holds_names]
            alike = [c for c in alike if not column.holds_names or c.header == column.header]
            for name in column.codes:
                code_name = editing.column_name(name)
                if name not in ids and code_name.casefold() not in added:
                    wording = {} if code_name == name else {"en": {"label": name}}
                    dimension = _dimension(plan, alike, ids)
                    added[code_name.casefold()] = editing.add_code(dimension, code_name, wording).pk
                ids[name] = ids.get(name) or added[code_name.casefold()]
        record.changes["codes"] = list(added.values())
        record.save(update_fields=["changes"])
    return ids


def add_answers(batch: Batch, plan: Plan, sessions: Ids, code_ids: dict[str, int]) -> None:
    members = {name: team.imported_coder(plan.study, name).pk for name in dict.fromkeys(a.coder for a in plan.answers)}
    segments = _segments_of_rows(batch, sessions)
    exclusive = [{code.id for code in d.codes} for d in current_book(plan.study).dimensions if d.exclusive]

    @cache
    def codes_and_covers(values: tuple[tuple[str, bool], ...]) -> tuple[list[int], list[int]]:
        chosen, covered = {code_ids[name] for name, value in values if value}, {code_ids[name] for name, _v in values}
        # Choosing one of an exclusive dimension also says no to its codes that the sheet never uses.
        return sorted(chosen), sorted(covered.union(*(codes for codes in exclusive if codes & chosen)))

    given = [
        imported.Given(
            members[answer.coder],
            answer.target if isinstance(answer.target, int) else segments[id(answer.target)],
            *codes_and_covers(tuple(answer.values.items())),
        )
        for answer in plan.answers
    ]
    imported.stage_answers(batch, given)


def remove_codes(record: Import) -> None:
    """Once its answers are gone: the import's coders, and its codes unless other work was done under them."""
    study = record.study
    study.members.filter(imported=True, seats=None, user=None).delete()
    codes = Code.objects.filter(pk__in=record.changes.get("codes", []))
    ids = set(codes.values_list("id", flat=True))
    holding = [v.pk for v in study.versions.all() if any(code.id in ids for code in Book(v).codes)]
    if not holding or any(model.objects.filter(version__in=holding).exists() for model in (Round, Answer, Resolution)):
        return
    with suppress(ProtectedError), transaction.atomic():
        study.versions.filter(pk__in=holding).delete()
        with editing.revising(study) as version:
            for field in ("meaning_since", "merged_since"):  # the versions' numbers have gone back
                study.codes.filter(**{f"{field}__gt": version.number}).update(**{field: version.number})
            dimensions = list(codes.values_list("dimension_id", flat=True))
            codes.delete()
            study.dimensions.filter(pk__in=dimensions, codes=None).delete()


def _dimension(plan: Plan, columns: list[CodeColumn], ids: dict[str, int]) -> Dimension:
    """Where the other codes of these columns are, if a new one fits there; otherwise a new dimension."""
    exclusive = all(column.exclusive for column in columns)
    siblings = [ids[name] for column in columns for name in column.codes if name in ids]
    fitting = plan.study.dimensions.filter(codes__in=siblings)
    if found := (fitting if exclusive else fitting.filter(kind=Kind.ANY)).last():
        return found
    title = columns[0].header if columns[0].holds_names else _("Imported codes")
    titles = {(get_language() or "en")[:2]: title}
    return editing.save_dimension(Dimension(study=plan.study), titles, Kind.ONE if exclusive else Kind.ANY)


def _segments_of_rows(batch: Batch, sessions: Ids) -> dict[int, int]:
    """The segment of each new utterance, by the `id()` of its record."""
    by_pk = {pk: session for session, pk in sessions.items() if session.by_row}
    segments = Segment.objects.filter(batch=batch).values_list("utterance_ids", "id")
    of_utterance = {utterances[0]: pk for utterances, pk in segments if utterances}
    rows = Utterance.objects.filter(session__batch=batch, session__by_row=True)
    return {
        id(by_pk[session].utterances[position]): of_utterance[pk]
        for pk, session, position in rows.values_list("id", "session_id", "position")
        if pk in of_utterance
    }
