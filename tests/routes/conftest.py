from types import SimpleNamespace

import pytest
from django.core.files.base import ContentFile

from annotator.codebooks import editing
from annotator.codebooks.models import Kind
from annotator.coding import resolving, rounds
from annotator.corpus.models import Anchor, Event, Speaker, Utterance
from annotator.detectors import training
from annotator.detectors.models import Loan
from annotator.jobs.models import Job
from annotator.studies.models import Role
from annotator.workflows.models import Import, Upload
from tests import cast
from tests.analyses import world as analyses
from tests.detectors import talk
from tests.detectors.conftest import words  # noqa: F401
from tests.findings import world as findings
from tests.screening import world as screening
from tests.summaries import world as summaries

MARKUP = "<i id=injected>'\"&"
SUBJECTS = (analyses, findings, screening, summaries)


@pytest.fixture
def world(study, lead, ann, bob, words):  # noqa: F811
    """Round 1 is imported, round 2 closed with a ruling, and round 3 open for ann, bob and the lead.

    Every text that a user can write holds markup.
    """
    study.name, study.shown_attributes = f"Study {MARKUP}", [MARKUP]
    study.save()
    codes = cast.codes(study, "plan", "error")
    scale = cast.codes(study, f"low {MARKUP}", "high", kind=Kind.ORDERED)
    editing.change_code(codes[0], wording={"en": dict.fromkeys(("label", "definition", "rules"), MARKUP)})
    editing.add_example(codes[0], MARKUP, "en", counter=False)
    talk.import_labels(study, talk.sessions(study, count=4, size=20), codes, coder=f"Sheet {MARKUP}")
    segments = cast.segments(study, [f"said {n} {MARKUP}" for n in range(6)], f"S {MARKUP}", **{MARKUP: MARKUP})
    session, log = segments[0].session, dict.fromkeys(("actor", "action", "input", "feedback", "problem"), MARKUP)
    event = Event.objects.create(session=session, batch=session.batch, position=0, source_id=MARKUP, time=7, **log)
    Anchor.objects.create(session=session, event=event, moment=7)
    session.clock, session.alignment = [[7, 7]], "aligned"
    session.save()
    session.utterances.update(speaker=Speaker.objects.create(session=session, name=MARKUP))

    closed = cast.open_round([ann, bob], segments[:3])
    for segment in segments[:3]:
        cast.answer(closed, ann, segment, scale[0], note=MARKUP)
        cast.answer(closed, bob, segment, codes[0], scale[1])
    rounds.close(closed)
    seen = [answer.pk for answer in resolving.ruling_basis(segments[0])]
    resolving.resolve(lead, segments[0], [scale[0].pk], MARKUP, seen)
    resolving.comment(ann, segments[0], MARKUP)
    run = training.train(study)
    copied = {name: getattr(run, name) for name in ("codes", "figures", "segments", "file")}
    Import.objects.create(study=study, member=lead, batch=session.batch, state=Import.State.DONE)
    upload = Upload(owner=Import.objects.create(study=study, member=lead), name=f"{MARKUP}.csv", size=1)
    upload.file.save("upload", ContentFile(f"session,text,{MARKUP}\n{MARKUP},{MARKUP},1\n"))
    keys = {
        "study": study.pk,
        "batch": session.batch_id,
        "code": codes[0].pk,
        "dimension": scale[0].dimension_id,
        "example": codes[0].examples.get().pk,
        "job": Job.objects.create(study=study, title=MARKUP, state="failed", error=MARKUP).pk,
        "key": 1,
        "loan": Loan.objects.create(study=study, lender=study, run_number=1, **copied).pk,
        "person": bob.pk,
        "round": 3,
        "segment": segments[2].pk,
        "session": session.pk,
        "token": "unknown",
        "utterance": Utterance.objects.filter(session=session).first().pk,
    }
    made = SimpleNamespace(
        keys=keys,
        codes=codes,
        scale=scale,
        segments=segments,
        open=cast.open_round([lead, ann, bob], segments[2:]),
        viewer=cast.member(study, f"Viewer {MARKUP}", Role.VIEWER),
    )
    for subject in SUBJECTS:
        subject.furnish(made, lead, MARKUP)
    return made


def body(response):
    return response.getvalue().decode(errors="replace")
