"""The import page: drop files, check how they were understood, import them, and undo that."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotator.corpus.recordings import CONTENT_TYPES, MAX_GIGABYTES
from annotator.errors import Refusal
from annotator.formats.source import MAX_FILE_BYTES, MEGABYTE
from annotator.studies.access import LEADS
from annotator.studies.models import Member
from annotator.web import imports_file, imports_forms
from annotator.web.access import Request, for_members
from annotator.web.forms import number_in, valid_data
from annotator.workflows.importing import drafts
from annotator.workflows.importing.wording import in_words, some
from annotator.workflows.models import Import, Upload

SESSIONS_PER_PAGE = 50
EARLIER_SHOWN = 20


@for_members(LEADS)
def page(request: Request, member: Member) -> HttpResponse:
    draft = drafts.current(member)
    if draft and draft.job and draft.job.pending:
        return render(request, "imports/working.html", {"job": draft.job})
    if draft is None and "stored" in request.GET:
        last = member.study.imports.filter(member=member, state=Import.State.DONE, job__isnull=False).last()
        if last:
            return redirect("job", member.study_id, last.job_id)
    context = _draft_context(request, draft, member) if draft and draft.uploads.exists() else {}
    limits = {"bytes": MAX_FILE_BYTES, "megabytes": MAX_FILE_BYTES // MEGABYTE, "gigabytes": MAX_GIGABYTES}
    context |= {"earlier": _earlier(member), "limits": limits, "media": " ".join(CONTENT_TYPES)}
    return render(request, "imports/page.html", context)


@for_members(LEADS)
@require_POST
def add_files(request: Request, member: Member) -> HttpResponse:
    if not request.FILES.getlist("files"):
        raise Refusal(_("Choose the files first."))
    draft = drafts.editable(member)
    for remark in drafts.add_files(draft, request.FILES.getlist("files")):
        messages.warning(request, remark)
    drafts.refresh(draft, member)
    return HttpResponse(status=204) if "quiet" in request.POST else _to_page(member)


@for_members(LEADS)
def file_page(request: Request, member: Member) -> HttpResponse:
    """How one file was read, and everything that can be said about it."""
    draft, upload = _upload(request, member)
    files = (draft.preview or {}).get("files", [])
    shown = next((file for file in files if file["id"] == upload.pk), None)
    if shown is None:
        return _to_page(member)
    alike = [file["id"] for file in files if file is not shown and imports_file.are_alike(file, shown)]
    form = imports_file.FileForm(request.POST or None, shown, len(alike))
    if form.is_valid():
        drafts.editable(member)
        form.apply(upload, draft.uploads.filter(pk__in=alike))
        drafts.refresh(draft, member)
        return redirect(request.get_full_path())
    return render(request, "imports/file.html", {"file": shown, "form": form})


@for_members(LEADS)
@require_POST
def remove_file(request: Request, member: Member) -> HttpResponse:
    upload = _upload(request, member)[1]
    draft = drafts.editable(member)
    drafts.remove_file(upload)
    drafts.refresh(draft, member)
    return _to_page(member)


@for_members(LEADS)
@require_POST
def change(request: Request, member: Member) -> HttpResponse:
    """One of the forms about the import as a whole."""
    draft, section = drafts.editable(member), request.POST.get("section", "")
    if section not in imports_forms.SECTIONS or draft.preview is None:
        drafts.refresh(draft, member)
        return _to_page(member)
    choices, form = drafts.choices_of(draft), imports_forms.SECTIONS[section](request.POST, draft.preview)
    valid_data(form)
    form.apply(choices)
    drafts.refresh(draft, member, choices)
    return _to_page(member, f"#{section}")


@for_members(LEADS)
@require_POST
def store(request: Request, member: Member) -> HttpResponse:
    draft = drafts.current(member)
    if draft and not (draft.job and draft.job.pending):
        drafts.start_storing(draft, member)
    return _to_page(member, "?stored")


@for_members(LEADS)
@require_POST
def discard(request: Request, member: Member) -> HttpResponse:
    drafts.discard(drafts.editable(member))
    return _to_page(member)


@for_members(LEADS)
@require_POST
def undo(request: Request, member: Member, batch: int) -> HttpResponse:
    job = drafts.start_undoing(get_object_or_404(member.study.imports, batch=batch), member)
    return redirect("job", member.study_id, job.pk)


def _to_page(member: Member, ending: str = "") -> HttpResponse:
    return redirect(reverse("import", args=[member.study_id]) + ending)


def _upload(request: Request, member: Member) -> tuple[Import, Upload]:
    if (draft := drafts.current(member)) is None:
        raise Http404
    return draft, get_object_or_404(draft.uploads, pk=number_in(request, "file"))


def _draft_context(request: Request, draft: Import, member: Member) -> dict[str, Any]:
    if drafts.is_stale(draft):
        drafts.refresh(draft, member)
    if (preview := draft.preview) is None:
        return {"draft": draft}
    files = sorted(preview["files"], key=lambda file: not file["problems"])
    return {
        "draft": draft,
        "preview": preview,
        "files": [file | {"kind_label": imports_file.KINDS.get(file["kind"], "")} for file in files],
        "page": Paginator(preview["sessions"], SESSIONS_PER_PAGE).get_page(request.GET.get("page")),
        "sessions_form": imports_forms.SessionsForm(None, preview),
        "names_form": imports_forms.NamesForm(None, preview, initial=draft.choices),
        "speakers_form": imports_forms.SpeakersForm(None, preview),
    }


def _earlier(member: Member) -> list[dict[str, Any]]:
    done = member.study.imports.filter(state=Import.State.DONE).select_related("member").prefetch_related("uploads")
    return [
        {"record": record, "files": some([u.name for u in record.uploads.all()], 4), "added": in_words(record.counts)}
        for record in done.defer("changes").order_by("-changed")[:EARLIER_SHOWN]
    ]


urlpatterns = [
    path("data/import/", page, name="import"),
    path("data/import/add/", add_files, name="import-add"),
    path("data/import/file/", file_page, name="import-file"),
    path("data/import/file/remove/", remove_file, name="import-remove"),
    path("data/import/change/", change, name="import-change"),
    path("data/import/store/", store, name="import-store"),
    path("data/import/discard/", discard, name="import-discard"),
    path("data/import/<int:batch>/undo/", undo, name="import-undo"),
]
