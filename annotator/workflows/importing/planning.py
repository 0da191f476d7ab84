"""Working out what a set of files would add to a study."""

from datetime import datetime

from django.db.models import Max, Q
from django.utils.translation import gettext as _

from annotator.coding.models import Round
from annotator.corpus.models import Segment, Session
from annotator.formats import columns
from annotator.formats.records import Kind
from annotator.jobs.progress import Progress, part, silent
from annotator.studies.models import Study
from annotator.workflows.importing import answers, details, logs, sources, speech
from annotator.workflows.importing.memory import seldom_collecting
from annotator.workflows.importing.plan import Choices, Plan, Source
from annotator.workflows.importing.wording import Remark
from annotator.workflows.models import Import


@seldom_collecting()
def make_plan(study: Study, files: list[Source], choices: Choices, progress: Progress = silent) -> Plan:
    """Whatever stands in the way is in the plan's `problems`."""
    based_on = last_change(study)
    live = Session.objects.live(study).select_related("origin")
    plan = Plan(study, list(files), choices, {session.name: session for session in live}, based_on)
    sources.read_all(plan, part(progress, 0, 0.8))
    progress(0.8, _("Pairing transcripts and logs"))
    speech.plan_speech(plan)
    details.plan_recordings(plan)
    if plan.of_kind(Kind.LOG, Kind.SESSIONS) or any(s.utterances or not s.stored for s in plan.sessions.values()):
        plan.sources += sources.kept_earlier(study, but={source.upload.digest for source in files})
    details.plan_details(plan)
    logs.plan_logs(plan)
    details.plan_groups(plan)
    for session in plan.sessions.values():
        if session.stored:
            details.drop_what_is_known(session, session.stored)
    answers.plan_answers(plan)
    _check_recut(plan)
    return plan


def last_change(study: Study) -> datetime | None:
    """When an import was last published or undone. A plan made before that no longer holds."""
    return study.imports.exclude(state=Import.State.DRAFT).aggregate(last=Max("changed"))["last"]


def check_named_columns(plan: Plan, names: list[str]) -> None:
    """A command's --codes and --column hold for all its files, so each must fit one of them."""
    headers = [source.reading.header for source in plan.sources if source.reading.header]
    codes = [code for source in plan.sources for column in source.reading.code_columns for code in column.codes]
    if plan.problems and not headers:
        return
    for name in names:
        if all(columns.find(header, name) is None for header in [*headers, codes]):
            plan.problems.insert(0, Remark(_("No table has a column “%(name)s”.") % {"name": name}))


def _check_recut(plan: Plan) -> None:
    recut = [session.stored for session in plan.sessions.values() if session.stored and session.needs_cut]
    segments = Segment.objects.filter(session__in=recut, retired=False, session__by_row=False)
    targets = {answer.target for answer in plan.answers if isinstance(answer.target, int)}
    if targets and not targets.isdisjoint(segments.values_list("id", flat=True)):
        plan.reject(_("These files both code segments and cut their session anew. Import them one after the other."))
    in_use = Q(assignments__answer__isnull=False) | Q(assignments__round__state=Round.State.OPEN)
    plan.coded_at_risk = segments.filter(in_use).distinct().count()
    if plan.coded_at_risk and not plan.choices.recut:
        message = _(
            "This cuts sessions anew in which segments are coded or assigned: %(count)s. Those that change are "
            "retired, and their answers are kept but no longer count."
        )
        plan.reject(message % {"count": plan.coded_at_risk}, asks="recut")
