"""Planning what describes a session: the session sheet, file names, the lead's edits, and recordings."""

from pathlib import PurePath, PureWindowsPath

from django.utils.translation import gettext as _

from annotator.corpus.models import Alignment, Recording, Session
from annotator.formats.records import Kind, SessionRow
from annotator.studies.languages import language_code
from annotator.workflows.importing.names import Matcher
from annotator.workflows.importing.plan import Plan, Planned, Source
from annotator.workflows.importing.speech import NAME_LENGTH, origin_of
from annotator.workflows.importing.wording import some


def plan_recordings(plan: Plan) -> None:
    """A recording goes with the session that names it or is named like it, and otherwise makes its own."""
    sessions = Matcher([*plan.sessions, *plan.stored])
    named = {
        PureWindowsPath(file).stem: name
        for name, session in plan.sessions.items()
        if session.transcript
        for file in session.transcript.reading.recordings
    }
    for sheet in plan.of_kind(Kind.SESSIONS):
        named |= {PureWindowsPath(row.recording).stem: row.name for row in sheet.reading.sessions if row.recording}
    for source in plan.sources:
        if not source.is_recording or source.skipped:
            continue
        name = source.upload.session or sessions.find(source.session) or named.get(source.stem) or source.session
        session = plan.session(sessions.find(name) or name[:NAME_LENGTH])
        attached = Recording.objects.filter(session=session.stored).first() if session.stored else None
        if attached and (attached.name, attached.duration) == (source.name, source.duration):
            continue
        if attached or session.recording:
            message = _("The session “%(session)s” has a recording already. Replace it on the session's page.")
            plan.reject(message % {"session": session.name}, source)
        session.recording = source


def plan_details(plan: Plan) -> None:
    """From the weakest word to the strongest: the file's name, its columns, the session sheet, the lead's edits."""
    for session in plan.sessions.values():
        if session.stored is None and (source := session.transcript or session.recording):
            parts = {name: value for name, value in source.parts.items() if name not in ("session", "coder")}
            language, group = parts.pop("language", ""), parts.pop("group", "")
            session.log_ids = [parts.pop("student")] if "student" in parts else []
            session.language, session.group = session.language or language, session.group or group
            session.attributes = parts | session.attributes
    names = Matcher([*plan.sessions, *plan.stored])
    for sheet in sorted(plan.of_kind(Kind.SESSIONS), key=lambda source: not source.is_earlier):
        _apply_sheet(plan, sheet, names)
    for session in plan.sessions.values():
        _apply_edits(plan, session)
        _settle_language(plan, session)
        if len(session.group) > NAME_LENGTH:
            plan.reject(_("The group of “%(session)s” has too long a name.") % {"session": session.name})


def plan_groups(plan: Plan) -> None:
    """Sessions that share a student share a group, or cross-validation would split that student."""
    origins = [(origin_of(stored).log_ids, stored.group) for stored in plan.stored.values()]
    planned = [(session.log_ids, session.group) for session in plan.sessions.values() if session.group]
    groups = {log_id: group for log_ids, group in (*origins, *planned) for log_id in log_ids}
    for session in sorted(plan.sessions.values(), key=lambda session: -len(session.log_ids)):
        stored = session.stored
        if session.group or not session.log_ids or (stored and (stored.group != stored.name or not session.in_sheet)):
            continue
        known = [groups[log_id] for log_id in session.log_ids if log_id in groups]
        is_file_name = session.events and not session.events[0].session and not session.in_sheet
        session.group = known[0] if known else session.name if is_file_name else session.log_ids[0][:NAME_LENGTH]
        groups = dict.fromkeys(session.log_ids, session.group) | groups


def drop_what_is_known(session: Planned, stored: Session) -> None:
    """Leave in the plan only what would change the stored session."""
    session.language = "" if session.language == stored.language else session.language
    session.group = "" if session.group == stored.group else session.group
    session.attributes = {k: v for k, v in session.attributes.items() if stored.attributes.get(k) != v}
    if session.ignored and not session.utterances:
        codable = stored.speakers.filter(context_only=False).values_list("name", flat=True)
        session.ignored = [name for name in codable if name.casefold() in map(str.casefold, session.ignored)]


def _apply_sheet(plan: Plan, sheet: Source, names: Matcher) -> None:
    absent = []
    for row in sheet.reading.sessions:
        name = names.find(row.name) or names.find(PurePath(row.name).stem)
        if name is None:
            absent.append(row.name)
        elif name not in plan.stored or not (sheet.is_earlier or sheet.seen):
            _apply_row(plan, plan.session(name), row, sheet)
        else:  # a sheet that was applied before gives only what had to wait, and takes back no later edit
            session = plan.session(name)
            if plan.stored[name].alignment == Alignment.NO_LOG:
                session.anchors = list(row.anchors)
            if session.utterances:
                session.ignored = list(row.ignore_speakers)
    if absent and not sheet.is_earlier:
        plan.waiting.add(sheet)
        message = _("These sessions are not in the study yet. Their rows apply when they arrive: %(names)s.")
        plan.note(message % {"names": some(absent)}, sheet)


def _apply_row(plan: Plan, session: Planned, row: SessionRow, sheet: Source) -> None:
    session.in_sheet = True
    session.language, session.group = row.language or session.language, row.group or session.group
    session.log_ids, session.anchors = row.log_ids or session.log_ids, list(row.anchors) or session.anchors
    session.attributes |= row.attributes
    session.ignored = list(row.ignore_speakers)
    speakers = {said.speaker.casefold() for said in session.utterances}
    if speakers and (unknown := [name for name in session.ignored if name.casefold() not in speakers]):
        message = _("“%(session)s” has no speaker %(names)s to ignore.")
        plan.note(message % {"session": session.name, "names": some(unknown)}, sheet)


def _apply_edits(plan: Plan, session: Planned) -> None:
    edits = plan.choices.sessions.get(session.name, {})
    session.language, session.group = edits.get("language", session.language), edits.get("group", session.group)
    session.log_ids = edits.get("log_ids", session.log_ids)
    session.attributes |= edits.get("attributes", {})


def _settle_language(plan: Plan, session: Planned) -> None:
    source = session.transcript
    if session.stored is None and not session.language:
        session.language = plan.choices.language or (source and language_code(source.reading.language)) or ""
    if (code := language_code(session.language)) is None:
        message = _(
            "“%(language)s”, given for the session “%(session)s”, is no known language. Write en, de or a name."
        )
        plan.reject(message % {"language": session.language[:40], "session": session.name})
    session.language = code or ""
