"""Downloading the study's data."""

from django import forms
from django.core.files.storage import default_storage
from django.http import FileResponse, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotator.corpus.models import Event, Segment
from annotator.errors import Refusal
from annotator.studies.access import LEADS
from annotator.studies.models import Member
from annotator.web import downloads
from annotator.web.access import Request, for_members
from annotator.web.forms import valid_data
from annotator.web.segments import SearchForm
from annotator.workflows.exporting import files
from annotator.workflows.exporting.table import Form, Scope

AT_ONCE = 3000  # rows of a workbook or project that are written while the browser waits
OFFERS = {
    "segments": (
        gettext_lazy("Final labels"),
        gettext_lazy(
            "One row per segment: text, log context, and each code's label, its origin and the detector's score."
        ),
    ),
    "answers": (
        gettext_lazy("Every coder's answers"),
        gettext_lazy("One row per answer that counts. Each round's kappa can be recomputed from it."),
    ),
    "log": (gettext_lazy("The log"), gettext_lazy("One row per event, with the codes of the speech before it.")),
    "history": (gettext_lazy("Every save"), gettext_lazy("The answers with all their revisions, late ones too.")),
    "dictionary": (gettext_lazy("Data dictionary"), gettext_lazy("What each column of these tables means.")),
}


class FileForm(forms.Form):
    table = forms.ChoiceField(choices=[(name, name) for name in files.TABLES], required=False)
    format = forms.ChoiceField(choices=[(name, name) for name in files.FORMATS], required=False)
    form = forms.ChoiceField(choices=Form.choices, required=False)


def _asked(request: Request, member: Member) -> tuple[Scope, str, str]:
    data, search = valid_data(FileForm(request.GET)), SearchForm(member.study, request.GET).search()
    return (
        Scope(member.study, member, search, data["form"] or Form.FULL),
        data["table"] or "segments",
        data["format"] or "csv",
    )


def reply(scope: Scope, table: str, format: str) -> HttpResponseBase:
    name = files.file_name(scope, table, format)
    if format in files.STREAMED:
        return downloads.streamed(name, files.chunks(scope, table, format), files.STREAMED[format])
    return downloads.written(name, lambda target: files.write(target, scope, table, format))


@for_members(LEADS)
def export(request: Request, member: Member) -> HttpResponse:
    context = {
        "form": SearchForm(member.study, request.GET),
        "scope": _asked(request, member)[0],
        "forms": Form.choices,
        "offers": OFFERS,
        "stored": files.stored_exports(member.study).filter(member=member),
    }
    return render(request, "studies/export.html", context)


@for_members(LEADS)
def download(request: Request, member: Member) -> HttpResponseBase:
    scope, table, format = _asked(request, member)
    rows = Event.objects.filter(batch__study=member.study) if table == "log" else Segment.objects.live(member.study)
    if format in files.STREAMED or table == "dictionary" or rows[: AT_ONCE + 1].count() <= AT_ONCE:
        return reply(scope, table, format)
    return redirect("job", member.study_id, files.start_job(member, scope, table, format).pk)


@for_members(LEADS)
def stored(request: Request, member: Member, job: int) -> HttpResponseBase:
    made = get_object_or_404(files.stored_exports(member.study), pk=job, member=member)
    if not default_storage.exists(made.result["file"]):
        raise Refusal(_("This file is gone. Export it again."))
    return FileResponse(default_storage.open(made.result["file"]), as_attachment=True, filename=made.title)


urlpatterns = [
    path("export/", export, name="export"),
    path("export/file/", download, name="export-file"),
    path("export/<int:job>/", stored, name="export-stored"),
]
