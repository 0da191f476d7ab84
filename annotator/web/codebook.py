"""Reading the codebook, comparing its versions, and moving it in and out."""

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import get_language, ngettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from annotator.codebooks import exchange, qdc
from annotator.codebooks.book import Book, current_book
from annotator.codebooks.comparing import changes
from annotator.coding.blindness import book_for
from annotator.errors import Refusal
from annotator.formats import source
from annotator.jobs.queueing import request_retraining
from annotator.studies.access import EVERYONE, LEADS
from annotator.studies.models import Member
from annotator.web import downloads
from annotator.web.access import Request, for_members
from annotator.web.forms import number_in, posted, refusals_into


class UploadForm(forms.Form):
    file = forms.FileField(
        label=_("File"), help_text=_("A table with a column “code” (CSV or Excel), or a REFI-QDA codebook (.qdc).")
    )
    language = forms.ChoiceField(label=_("Language of its definitions"), choices=settings.LANGUAGES)


def _asked_for(request: Request, member: Member, parameter: str = "version") -> Book:
    number = number_in(request, parameter)
    book = Book(get_object_or_404(member.study.versions, number=number)) if number else current_book(member.study)
    return book_for(member, book)


@for_members(EVERYONE)
def codebook(request: Request, member: Member) -> HttpResponse:
    book, study = _asked_for(request, member), member.study
    context = {
        "book": book,
        "editable": member.is_lead and book.number == current_book(study).number,
        "bare": study.dimensions.exclude(pk__in=[dimension.id for dimension in book.dimensions]),
        "retired": study.codes.filter(retired=True).select_related("merged_into"),
        "starters": exchange.STARTERS,
    }
    return render(request, "codebook/codebook.html", context)


@for_members(EVERYONE)
def versions(request: Request, member: Member) -> HttpResponse:
    new, all_versions = _asked_for(request, member, "to"), member.study.versions.defer("content")
    old = all_versions.filter(number=number_in(request, "from") or new.number - 1).first()
    context = {"versions": all_versions, "old": old, "new": new, "changes": old and list(changes(Book(old), new))}
    return render(request, "codebook/versions.html", context)


@for_members(LEADS)
@require_POST
def use_starter(request: Request, member: Member) -> HttpResponse:
    if request.POST.get("starter") not in exchange.STARTERS:
        raise Http404
    exchange.use_starter(member.study, request.POST["starter"])
    return redirect("codebook", member.study_id)


@for_members(LEADS)
def upload(request: Request, member: Member) -> HttpResponse:
    form = UploadForm(posted(request), request.FILES or None, initial={"language": get_language()})
    if form.is_valid():
        with refusals_into(form):
            data = form.cleaned_data["file"].read(source.MAX_FILE_BYTES + 1)
            count = exchange.load(member.study, data, form.cleaned_data["language"])
            request_retraining(member.study_id)
            messages.success(request, ngettext("%(n)s code is read.", "%(n)s codes are read.", count) % {"n": count})
            return redirect("codebook", member.study_id)
    return render(request, "parts/form_page.html", {"form": form, "title": _("Import a codebook"), "verb": _("Import")})


@for_members(EVERYONE)
def download(request: Request, member: Member) -> HttpResponseBase:
    book, extension = _asked_for(request, member), request.GET.get("format", "")
    if not book.codes:
        raise Refusal(_("The codebook has no codes yet."))
    stem = f"{member.study} codebook v{book.number}"
    if extension == "qdc":
        return downloads.file(f"{stem}.qdc", qdc.write(book), "application/xml")
    return downloads.table(stem, extension, exchange.COLUMNS, exchange.table_rows(book))


urlpatterns = [
    path("codebook/", codebook, name="codebook"),
    path("codebook/versions/", versions, name="codebook-versions"),
    path("codebook/starter/", use_starter, name="codebook-starter"),
    path("codebook/import/", upload, name="codebook-import"),
    path("codebook/download/", download, name="codebook-download"),
]
