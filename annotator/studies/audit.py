"""The audit trail: who did what to a study, and when. It holds no transcript text and no answer."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from annotator.studies.models import Act, AuditEntry, Member, Study

_actor: ContextVar[Member | None] = ContextVar("actor", default=None)


@contextmanager
def acting(member: Member | None) -> Iterator[None]:
    """Pages, the API and jobs say whom they act for, so that the functions that write need not be told."""
    token = _actor.set(member)
    try:
        yield
    finally:
        _actor.reset(token)


def record(study: Study, act: Act, detail: object = "") -> None:
    AuditEntry.objects.create(study=study, member=_actor.get(), act=act, detail=str(detail)[:1000])
