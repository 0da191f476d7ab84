"""Scoring this study with the detectors of another, and downloading those scores."""

from django import forms
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import gettext as _

from annotator.detectors import loans, scores
from annotator.detectors.advice import REASONS
from annotator.detectors.models import Loan
from annotator.jobs.queueing import enqueue
from annotator.studies.access import LEADS
from annotator.studies.models import Member
from annotator.web import downloads
from annotator.web.access import Request, for_members
from annotator.web.forms import posted


@for_members(LEADS)
def loans_page(request: Request, member: Member) -> HttpResponse:
    scores.refuse_while_blind(member)
    form, lenders = forms.Form(posted(request)), loans.lenders(member)
    form.fields["lender"] = forms.ModelChoiceField(lenders, label=_("Detectors of"), empty_label=None)
    if form.is_valid():
        title = _("Scoring with the detectors of “%(study)s”") % {"study": form.cleaned_data["lender"]}
        job = enqueue(member, loans.borrow_job, title, lender=form.cleaned_data["lender"].pk)
        return redirect("job", member.study_id, job.pk)
    made = [
        (loan, [(c["name"], f, f and REASONS.get(f["reason"])) for c, f in zip(loan.codes, loan.figures, strict=True)])
        for loan in Loan.objects.filter(study=member.study).select_related("lender").order_by("-created")
    ]
    return render(request, "detectors/loans.html", {"form": form, "lenders": lenders, "loans": made})


@for_members(LEADS)
def download(request: Request, member: Member, loan: int) -> HttpResponseBase:
    scores.refuse_while_blind(member)
    table = loans.score_table(get_object_or_404(Loan, study=member.study, pk=loan))
    return downloads.table("borrowed-scores", "csv", *table)


urlpatterns = [
    path("detectors/other-studies/", loans_page, name="detector-loans"),
    path("detectors/other-studies/<int:loan>.csv", download, name="detector-loan-scores"),
]
