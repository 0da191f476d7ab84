"""Planning coded sheets: the segment that each answer is about, and the codes that it names."""

from collections import defaultdict

from django.utils.translation import gettext as _

from annotator import bulk
from annotator.codebooks.book import current_book
from annotator.codebooks.editing import MAX_CODES, column_name
from annotator.coding.models import Assignment, Purpose, Round
from annotator.corpus.models import Segment
from annotator.formats.records import Answer, Kind, Utterance
from annotator.workflows.importing.plan import Plan, PlannedAnswer, Source
from annotator.workflows.importing.wording import some

CODER_LENGTH = 150
Places = dict[str, list[tuple[str, Utterance | int]]]  # by id: the session's name, and what has that id there


def plan_answers(plan: Plan) -> None:
    sheets = [source for source in plan.of_kind(Kind.TRANSCRIPT, Kind.CODES) if source.reading.code_columns]
    if not sheets or plan.problems:
        return
    _match_codes(plan, sheets)
    places = _places(plan) if any(sheet.reading.kind is Kind.CODES for sheet in sheets) else {}
    found: dict[tuple[str, int], PlannedAnswer] = {}
    for sheet in sheets:
        for answer in sheet.reading.answers:
            if (target := _target(plan, sheet, answer, places)) is not None:
                planned = PlannedAnswer(answer.coder or sheet.coder, target, answer.values, sheet, answer.row)
                key = (planned.coder, -target if isinstance(target, int) else id(target))
                if (first := found.setdefault(key, planned)) is not planned:
                    _merge(plan, first, planned)
    plan.answers = _not_yet_stored(plan, list(found.values()))
    _check_exclusive(plan)
    _check_people(plan)


def _match_codes(plan: Plan, sheets: list[Source]) -> None:
    """A sheet's code is the codebook's if it has its name or its label, in any language or case."""
    codes = list(plan.study.codes.all())
    labels = {texts.get("label", "").casefold(): c for c in codes if not c.retired for texts in c.wording.values()}
    known = labels | {code.name.casefold(): code for code in codes}
    new = set()
    for sheet in sheets:
        meant: dict[object, str] = {}
        for name in (name for column in sheet.reading.code_columns for name in column.codes):
            code = known.get(column_name(name).casefold()) or known.get(name.casefold())
            if (other := meant.setdefault(code or column_name(name).casefold(), name)) != name:
                plan.reject(_("“%(one)s” and “%(other)s” name the same code.") % {"one": other, "other": name}, sheet)
            if code is None:
                new.add(name)
            elif code.retired:
                message = _("The code “%(name)s” is retired. Bring it back in the codebook, or leave it out.")
                plan.reject(message % {"name": name}, sheet)
            else:
                plan.known_codes[name] = code.pk
    if len(codes) + len(new) > MAX_CODES:
        plan.reject(_("A codebook holds at most %(limit)s codes.") % {"limit": MAX_CODES})
    elif new and (codes or any(column.holds_names for sheet in sheets for column in sheet.reading.code_columns)):
        plan.note(_("These codes are added to the codebook: %(names)s.") % {"names": some(sorted(new), 20)})


def _places(plan: Plan) -> Places:
    places: Places = defaultdict(list)
    for pk, source_id, name in Segment.objects.live(plan.study).values_list("id", "source_id", "session__name"):
        places[source_id].append((name, pk))
    for session in plan.sessions.values():
        for said in () if session.stored else session.utterances:
            places[said.id].append((session.name, said))
    return places


def _target(plan: Plan, sheet: Source, answer: Answer, places: Places) -> Utterance | int | None:
    if answer.utterance:
        return plan.repeats.get(id(answer.utterance), answer.utterance)
    fitting = [place for place in places.get(answer.id, ()) if answer.session in ("", place[0])]
    if len(fitting) == 1:
        name, target = fitting[0]
        if not isinstance(target, int):
            plan.sessions[name].by_row = True
        return target
    if fitting:
        message = _("Several sessions have a segment with the id “%(id)s”. Add a session column.")
    else:
        message = _("No segment of the study has the id “%(id)s”.")
    plan.reject(message % {"id": answer.id}, sheet, answer.row)
    return None


def _merge(plan: Plan, first: PlannedAnswer, second: PlannedAnswer) -> None:
    if any(first.values.get(code, value) != value for code, value in second.values.items()):
        message = _("%(coder)s has a different answer for this segment in %(file)s, row %(row)s.")
        named = {"coder": first.coder, "file": first.source.name, "row": first.row}
        plan.reject(message % named, second.source, second.row)
    first.values = first.values | second.values


def _not_yet_stored(plan: Plan, answers: list[PlannedAnswer]) -> list[PlannedAnswer]:
    """Leave out what repeats the coder's latest imported word on each of its codes."""
    if not any(isinstance(answer.target, int) for answer in answers):
        return answers
    rounds = Round.objects.live(plan.study).filter(purpose=Purpose.IMPORTED)
    rows = Assignment.objects.filter(round__in=rounds, answer__isnull=False).order_by("round_id")
    said: dict[tuple[str, int], dict[int, bool]] = defaultdict(dict)
    for coder, segment, codes, covers in rows.values_list(
        "member__name", "segment_id", bulk.as_text("answer__codes"), bulk.as_text("answer__covers")
    ):
        said[coder, segment] |= {code: code in bulk.as_set(codes) for code in bulk.as_set(covers)}

    def is_stored(answer: PlannedAnswer) -> bool:
        earlier = said.get((answer.coder, answer.target), {}) if isinstance(answer.target, int) else {}
        return all(earlier.get(plan.known_codes.get(name, 0)) == value for name, value in answer.values.items())

    # One changed answer brings the whole sheet, so that its round's agreement is not that of the changes alone.
    changed = {answer.source for answer in answers if not is_stored(answer)}
    return [answer for answer in answers if answer.source in changed]


def _check_exclusive(plan: Plan) -> None:
    for dimension in current_book(plan.study).dimensions:
        ids = {code.id for code in dimension.codes}
        names = [name for name, pk in plan.known_codes.items() if pk in ids]
        for answer in plan.answers if dimension.exclusive and names else ():
            if len(chosen := [name for name in names if answer.values.get(name)]) > 1:
                message = _("“%(dimension)s” takes exactly one code, but this row has %(names)s.")
                plan.reject(message % {"dimension": dimension.title, "names": some(chosen)}, answer.source, answer.row)


def _check_people(plan: Plan) -> None:
    unheard = {
        id(said)
        for session in plan.sessions.values()
        if session.ignored or plan.choices.speakers
        for said in session.utterances
        if plan.voice(session, said.speaker).context_only
    }
    for answer in plan.answers:
        if len(answer.coder) > CODER_LENGTH:
            plan.reject(_("The coder's name is too long. Check which column is which."), answer.source, answer.row)
        elif id(answer.target) in unheard:
            message = _("This row is coded, but its speaker is marked as context only, so it would be in no segment.")
            plan.reject(message, answer.source, answer.row)
