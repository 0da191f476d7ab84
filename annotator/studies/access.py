"""The one permission rule: everything in a study is reached through an active membership."""

from django.core.exceptions import PermissionDenied
from django.http import Http404

from annotator.studies.models import Member, Role, User

Roles = frozenset[str]
LEADS: Roles = frozenset({Role.LEAD})
CODERS: Roles = frozenset({Role.LEAD, Role.CODER})
READERS: Roles = frozenset({Role.LEAD, Role.VIEWER})
EVERYONE: Roles = frozenset(Role)


def membership(user: User, study_id: int, roles: Roles) -> Member:
    """An outsider cannot tell the study from one that does not exist."""
    member = Member.objects.select_related("study").filter(user=user, study_id=study_id, active=True).first()
    if member is None:
        raise Http404
    if member.role not in roles:
        raise PermissionDenied
    return member
