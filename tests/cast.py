"""Quick ways to a study's people, data and answers."""

from django.test import Client

from annotator.codebooks import editing
from annotator.codebooks.book import book_in_use
from annotator.codebooks.models import Dimension, Kind
from annotator.coding import answers, rounds
from annotator.coding.dealing import Work
from annotator.coding.models import Purpose
from annotator.corpus.models import Batch, Segment, Session, Utterance
from annotator.jobs import running
from annotator.jobs.models import Job
from annotator.studies.models import Member, Role, User

PASSWORD = "correct horse battery"


def user(name):
    return User.objects.create_user(name, password=PASSWORD)


def member(study, name, role=Role.CODER, languages=()):
    return Member.objects.create(study=study, user=user(name), name=name, role=role, languages=list(languages))


def session_key(member):
    client = Client()
    client.force_login(member.user, backend="django.contrib.auth.backends.ModelBackend")
    return client.cookies["sessionid"].value


def codes(study, *names, kind=Kind.ANY, roles=()):
    dimension = editing.save_dimension(Dimension(study=study), {"en": f"About {names[0]}"}, kind, roles)
    return [editing.add_code(dimension, name) for name in names]


def segments(study, texts, session="S1", language="en", roles=(), **attributes):
    """A session with a segment for each of `texts`, or with that many."""
    texts = [f"{session} says {n}" for n in range(texts)] if isinstance(texts, int) else texts
    batch = Batch.objects.create(study=study, published=True)
    made = Session.objects.create(
        study=study, batch=batch, name=session, group=session, language=language, attributes=attributes
    )
    utterances = Utterance.objects.bulk_create(
        Utterance(session=made, position=n, start=5 * n, end=5 * n + 4, text=text) for n, text in enumerate(texts)
    )
    return Segment.objects.bulk_create(
        Segment(
            study=study,
            batch=batch,
            session=made,
            position=said.position,
            source_id=f"{session}-{said.position + 1}",
            utterance_ids=[said.pk],
            text=said.text,
            roles=list(roles),
            start=said.start,
            end=said.end,
        )
        for said in utterances
    )


def open_round(coders, segments, purpose=Purpose.RELIABILITY):
    work = [Work(coder.pk, segment.pk) for coder in coders for segment in segments]
    return rounds.open_round(coders[0].study, purpose, work)


def answer(round, coder, segment, *codes, **draft):
    """Save as the desk would, replacing the coder's current answer."""
    assignment = round.assignments.get(member=coder, segment=segment)
    draft.setdefault("replaces", assignment.answer and assignment.answer.client_id)
    return answers.save_answer(assignment, book_in_use(round.study), answers.Draft([c.pk for c in codes], **draft))


def run_jobs():
    """Do what a worker would, here and now. A failed job fails the test."""
    while job := Job.objects.filter(state=Job.State.QUEUED).order_by("id").first():
        running.run(job.pk)
        job.refresh_from_db()
        assert job.state == Job.State.DONE, job.error
