"""The list of analyses, starting one, and its tables, figure and downloads."""

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotator.analyses import reviewing, saved, sheets
from annotator.analyses.models import Analysis, Kind
from annotator.coding.blindness import blind_since
from annotator.detectors import scores
from annotator.errors import Refusal
from annotator.studies import audit
from annotator.studies.access import LEADS, READERS
from annotator.studies.models import Act, Member
from annotator.web import analyses_errors, analyses_figure, analyses_tables, analyses_themes, downloads
from annotator.web.access import Request, for_members
from annotator.web.analyses_forms import INTRODUCTIONS, AnalysisForm
from annotator.web.forms import number_in, posted, refusals_into


@for_members(READERS)
def overview(request: Request, member: Member) -> HttpResponse:
    context = {
        "kinds": [(kind, INTRODUCTIONS[kind]) for kind in Kind],
        "analyses": saved.visible(member).defer("result").order_by("-id"),
        "reviews": reviewing.reviews_of(member).prefetch_related("taggers__member"),
        "blind": blind_since(member),
    }
    return render(request, "analyses/overview.html", context)


@for_members(LEADS)
def new(request: Request, member: Member) -> HttpResponse:
    like = member.study.analyses.filter(pk=number_in(request, "like") or 0).first()
    asked = like.kind if like else request.GET.get("kind", "")
    kind = Kind(asked) if asked in Kind.values else Kind.TRANSFER
    form = AnalysisForm(posted(request), member.study, kind, like)
    if form.is_valid():
        with refusals_into(form):
            analysis = saved.start(member, kind, form.options(), form.cleaned_data["title"])
            return redirect("analysis", member.study_id, analysis.pk)
    context = {"form": form, "title": kind.label, "intro": INTRODUCTIONS[kind], "verb": _("Run the analysis")}
    return render(request, "analyses/form.html", context)


@for_members(READERS)
def page(request: Request, member: Member, analysis: int) -> HttpResponse:
    found = get_object_or_404(saved.visible(member), pk=analysis)
    context = {"analysis": found, "sees_scores": scores.may_see_scores(member)}
    if found.result:
        context |= analyses_tables.context(found) | {"chart": analyses_figure.draw(found)}
    return render(request, "analyses/analysis.html", context)


def _finished(member: Member, analysis: int) -> Analysis:
    found = get_object_or_404(saved.visible(member), pk=analysis)
    if found.result is None:
        raise Refusal(_("This analysis has no results."))
    return found


@for_members(READERS)
def download(request: Request, member: Member, analysis: int) -> HttpResponseBase:
    found, extension = _finished(member, analysis), request.GET.get("format", "csv")
    stem = f"{found.kind}-{found.pk}"
    if extension == "svg":
        return downloads.file(f"{stem}.svg", analyses_figure.draw(found), "image/svg+xml")
    if request.GET.get("table") == "pairs":
        return downloads.table(f"{stem}-paired-tests", extension, *sheets.paired_tests(found))
    return downloads.table(stem, extension, *sheets.figures(found))


@for_members(LEADS)
def segments(request: Request, member: Member, analysis: int) -> HttpResponseBase:
    found = _finished(member, analysis)
    scores.refuse_while_blind(member)
    stem = f"{found.kind}-{found.pk}-segments"
    audit.record(member.study, Act.EXPORT, stem)
    return downloads.table(stem, request.GET.get("format", "csv"), *sheets.segments(found))


@for_members(LEADS)
@require_POST
def delete(request: Request, member: Member, analysis: int) -> HttpResponse:
    saved.delete(get_object_or_404(saved.visible(member), pk=analysis))
    messages.success(request, _("The analysis is deleted."))
    return redirect("analyses", member.study_id)


urlpatterns = [
    path("analyses/", overview, name="analyses"),
    path("analyses/new/", new, name="analysis-new"),
    path("analyses/<int:analysis>/", page, name="analysis"),
    path("analyses/<int:analysis>/download/", download, name="analysis-download"),
    path("analyses/<int:analysis>/segments/", segments, name="analysis-segments"),
    path("analyses/<int:analysis>/delete/", delete, name="analysis-delete"),
    *analyses_errors.urlpatterns,
    *analyses_themes.urlpatterns,
]
