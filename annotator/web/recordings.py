"""Attaching, playing and transcribing recordings."""

import re

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Exists, OuterRef
from django.http import FileResponse, Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST, require_safe

from annotator.coding.models import Assignment
from annotator.corpus import recordings, transcribing
from annotator.corpus.describing import known_language
from annotator.corpus.models import Recording, Session, Utterance
from annotator.errors import Refusal
from annotator.studies.access import CODERS, LEADS
from annotator.studies.models import Member
from annotator.web.access import Request, for_members
from annotator.web.middleware import back

LARGEST_PART = 4 << 20  # a player asks again for the rest, and holds no server thread while it pauses


class TranscribeForm(forms.Form):
    language = forms.CharField(label=gettext_lazy("Language"), max_length=40, required=False)
    model = forms.ChoiceField(
        label=gettext_lazy("Model"), choices=transcribing.MODELS.items(), initial=transcribing.DEFAULT_MODEL
    )


@for_members(CODERS)
@require_safe
def recording(request: Request, member: Member, session: int) -> HttpResponseBase:
    found = get_object_or_404(Recording, session__in=Session.objects.live(member.study), session_id=session)
    assigned = Assignment.objects.filter(member=member, segment__session_id=session)
    if not (member.is_lead or assigned.exists()) or not found.file.storage.exists(str(found.file.name)):
        raise Http404
    response = _part(found, request.headers.get("Range", ""))
    response["Accept-Ranges"] = "bytes"
    return response


def _part(found: Recording, wanted: str) -> HttpResponseBase:
    """One range of bytes. HTTP lets a server answer any other request with the whole file."""
    asked, size = re.fullmatch(r"bytes=(?=.*\d)(\d{0,18})-(\d{0,18})", wanted), found.file.size
    if not asked:
        return FileResponse(found.file.open("rb"), content_type=found.content_type)
    first = int(asked[1]) if asked[1] else max(size - int(asked[2]), 0)
    last = min(int(asked[2]) if asked[1] and asked[2] else size, size - 1, first + LARGEST_PART - 1)
    if first > last:
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
    with found.file.open("rb") as file:
        file.seek(first)
        content = file.read(last - first + 1)
    return HttpResponse(content, found.content_type, 206, headers={"Content-Range": f"bytes {first}-{last}/{size}"})


@for_members(LEADS)
@require_POST
def attach(request: Request, member: Member, session: int) -> HttpResponse:
    found = get_object_or_404(Session.objects.live(member.study), pk=session)
    if not (file := request.FILES.get("file")):
        raise Refusal(_("Choose an audio or video file."))
    recordings.attach(found, file, str(file.name))
    messages.success(request, _("The recording is attached."))
    return redirect("session", member.study_id, found.pk)


@for_members(LEADS)
def recordings_page(request: Request, member: Member) -> HttpResponse:
    sessions = Session.objects.live(member.study).filter(recording__isnull=False).select_related("recording")
    listed = sessions.annotate(spoken=Exists(Utterance.objects.filter(session=OuterRef("pk"))))
    page = Paginator(listed.order_by("spoken", "name", "id"), 50).get_page(request.GET.get("page"))
    jobs = transcribing.latest_jobs(member)
    context = {
        "page": page,
        "rows": [(session, jobs.get(session.pk)) for session in page],
        "waiting": listed.filter(spoken=False).exists(),
        "transcribe": TranscribeForm(),
    }
    return render(request, "data/recordings.html", context)


@for_members(LEADS)
@require_POST
def transcribe(request: Request, member: Member) -> HttpResponse:
    form, ticked = TranscribeForm(request.POST), request.POST.getlist("session")
    recorded = Session.objects.live(member.study).filter(recording__isnull=False)
    sessions = [session for session in recorded if str(session.pk) in ticked]
    if not sessions or not form.is_valid():
        raise Refusal(_("Select at least one session and a model."))
    language = known_language(form.cleaned_data["language"])
    if unknown := [session.name for session in sessions if not (language or session.language)]:
        raise Refusal(_("Say which language is spoken in %(session)s.") % {"session": unknown[0]})
    for session in sessions:
        transcribing.request_transcript(member, session, language or session.language, form.cleaned_data["model"])
    return redirect(back(request))


urlpatterns = [
    path("data/recordings/", recordings_page, name="recordings"),
    path("data/recordings/transcribe/", transcribe, name="transcribe"),
    path("data/sessions/<int:session>/recording/", recording, name="recording"),
    path("data/sessions/<int:session>/attach/", attach, name="attach-recording"),
]
