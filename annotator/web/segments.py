"""The lead's list of all segments."""

from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path
from django.utils.translation import gettext_lazy as _

from annotator.codebooks.book import current_book
from annotator.codebooks.models import Code
from annotator.coding.blindness import hidden_segments
from annotator.coding.browsing import Search, State
from annotator.coding.labels import Labels, Row, Status
from annotator.corpus.models import Segment, Session
from annotator.studies.access import LEADS
from annotator.studies.models import Member, Study
from annotator.web.access import Request, for_members
from annotator.web.forms import language_choices, valid_data

PER_PAGE = 40
# Of a segment's labels, the status that says most about it.
TELLING = [Status.WITHHELD, Status.DISPUTED, Status.WITHDRAWN, Status.ADDED_LATER, Status.RESOLVED, Status.AGREED]
TELLING += [Status.ONE_CODER, Status.SKIPPED, Status.NOT_CODED, Status.NOT_APPLICABLE]


class SearchForm(forms.Form):
    words = forms.CharField(label=_("Words"), required=False, max_length=200, widget=forms.SearchInput)
    code = forms.ModelChoiceField(Code.objects.none(), label=_("Code"), required=False, empty_label=_("Any"))
    coder = forms.ModelChoiceField(Member.objects.none(), label=_("Coder"), required=False, empty_label=_("Any"))
    state = forms.ChoiceField(label=_("State"), required=False, choices=[("", _("Any")), *State.choices])
    language = forms.ChoiceField(label=_("Language"), required=False)
    session = forms.CharField(
        label=_("Session"), required=False, max_length=200, widget=forms.SearchInput({"list": "sessions", "size": 9})
    )

    def __init__(self, study: Study, *args: Any) -> None:
        super().__init__(*args)
        fields: dict[str, Any] = self.fields
        fields["code"].queryset = study.codes.filter(retired=False)
        labels = {code.id: code.label for code in current_book(study).codes}
        fields["code"].label_from_instance = lambda code: labels.get(code.pk, code.name)
        fields["coder"].queryset = study.members.all()
        fields["language"].choices = language_choices(study)
        self.sessions = Session.objects.live(study).values_list("name", flat=True)[:500]

    def search(self) -> Search:
        return Search(**valid_data(self))


def summary(labels: Labels, row: Row) -> dict[str, Any]:
    statuses = {label.status for label in row}
    return {
        "codes": [(code, label) for code, label in zip(labels.book.codes, row, strict=True) if label.share],
        "status": next((status for status in TELLING if status in statuses), Status.NOT_CODED),
    }


@for_members(LEADS)
def segments(request: Request, member: Member) -> HttpResponse:
    form, hidden = SearchForm(member.study, request.GET), hidden_segments(member)
    page = Paginator(form.search().ids(member.study, hidden), PER_PAGE).get_page(request.GET.get("page"))
    shown = Segment.objects.select_related("session").in_bulk(list(page))
    labels = Labels(member.study, list(page), hidden)
    rows = [{"segment": shown[segment]} | summary(labels, labels[segment]) for segment in page]
    return render(request, "segments/list.html", {"form": form, "page": page, "rows": rows, "hidden": len(hidden)})


urlpatterns = [path("segments/", segments, name="segments")]
