"""Language, group and attributes of sessions, and which attributes and extra columns a study shows."""

import re
from collections.abc import Iterable

from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotator.bulk import as_text
from annotator.corpus.models import Event, Session, Utterance
from annotator.errors import Refusal
from annotator.jobs.queueing import request_retraining
from annotator.studies.languages import language_code
from annotator.studies.models import Study

LONGEST = 200


def name_parts(name: str) -> list[str]:
    return re.findall(r"[^\s_./-]+", name)


def filled(pattern: str, name: str) -> str:
    """`pattern` with {1}, {2} and so on replaced by those parts of `name`."""
    parts = name_parts(name)

    def part(match: re.Match[str]) -> str:
        if not 1 <= int(match[1]) <= len(parts):
            raise Refusal(_("The name %(name)s has no part %(number)s.") % {"name": name, "number": match[1]})
        return parts[int(match[1]) - 1]

    return re.sub(r"\{(\d+)\}", part, pattern)


def known_language(text: str) -> str:
    if (code := language_code(text)) is None:
        raise Refusal(
            _("“%(text)s” is no known language. Write its name or code, such as German or de.") % {"text": text}
        )
    return code


def describe(study: Study, sessions: Iterable[Session], what: str, pattern: str, attribute: str = "") -> int:
    """Set `what` (language, group or attributes) for all of them or none. An empty value clears it."""
    changed = list(sessions)
    if not changed:
        raise Refusal(_("Select at least one session."))
    if what == "attributes" and not attribute:
        raise Refusal(_("Give the attribute a name."))
    for session in changed:
        value = filled(pattern, session.name)
        if len(value) > LONGEST:
            raise Refusal(_("A value can have up to %(limit)s characters.") % {"limit": LONGEST})
        if what == "language":
            session.language = known_language(value)
        elif what == "group":
            session.group = value or session.name
        elif value:
            session.attributes[attribute] = value
        else:
            session.attributes.pop(attribute, None)
    with transaction.atomic():
        Session.objects.bulk_update(changed, [what], batch_size=200)
    request_retraining(study.pk)
    return len(changed)


def attribute_names(study: Study) -> list[str]:
    return _keys(Session.objects.live(study), "attributes")


def transcript_columns(study: Study) -> list[str]:
    return _keys(Utterance.objects.filter(session__in=Session.objects.live(study)), "extra")


def study_log(study: Study) -> QuerySet[Event]:
    return Event.objects.filter(batch__study=study, batch__published=True)


def log_columns(study: Study) -> list[str]:
    return _keys(study_log(study), "extra")


def show(study: Study, names: Iterable[str]) -> None:
    study.shown_attributes = sorted(set(names))
    study.save(update_fields=["shown_attributes"])
    request_retraining(study.pk)


def _keys(rows: QuerySet[Session] | QuerySet[Utterance] | QuerySet[Event], column: str) -> list[str]:
    """Django has no expression for the keys of a JSON object."""
    inner, parameters = rows.alias(stored=as_text(column)).exclude(stored="{}").values(column).query.sql_with_params()
    each = "jsonb_each" if connection.vendor == "postgresql" else "json_each"
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT DISTINCT pair.key FROM ({inner}) found, {each}(found.{column}) pair", parameters)
        return sorted((key for (key,) in cursor.fetchall()), key=str.casefold)
