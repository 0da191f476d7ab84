"""Creating studies and changing who is in them."""

from collections.abc import Sequence

from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotator.errors import Refusal
from annotator.studies import audit
from annotator.studies.access import CODERS
from annotator.studies.models import Act, Member, Role, Study, User


def create_study(name: str, lead: User | None, is_demo: bool = False, kind: str = Study.Kind.SESSIONS) -> Study:
    name = name.strip()
    if not 0 < len(name) <= 120:
        raise Refusal(_("A study needs a name of at most 120 characters."))
    try:
        with transaction.atomic():
            study = Study.objects.create(name=name, is_demo=is_demo, kind=kind)
            if lead:
                add_lead(study, lead)
    except IntegrityError:
        raise Refusal(_("A study named “%(name)s” exists already.") % {"name": name}) from None
    return study


def add_lead(study: Study, user: User) -> Member:
    name = user.username
    while study.members.filter(name=name).exists():  # an imported coder may have the same name
        name += "′"
    return Member.objects.create(study=study, user=user, name=name, role=Role.LEAD)


def study_named(name: str, create: bool = False) -> Study:
    """The study that a command names. A new one is led by the installation's owner, once there is one."""
    if study := Study.objects.filter(name=name.strip()).first():
        return study
    if create:
        return create_study(name, User.objects.filter(is_owner=True).first())
    raise Refusal(_("There is no study named “%(name)s”.") % {"name": name})


def add_member(study: Study, name: str, role: str, languages: Sequence[str]) -> Member:
    return change_member(Member(study=study), name, role, languages, active=True)


def change_member(member: Member, name: str, role: str, languages: Sequence[str], active: bool) -> Member:
    """Members are deactivated and never deleted, so their answers stay."""
    member.name, member.role, member.languages, member.active = name, role, list(languages), active
    try:
        with transaction.atomic():
            was_led = _leads(member.study).exists()
            member.save()
            if was_led and not _leads(member.study).exists():
                raise Refusal(_("A study needs at least one lead who can sign in."))
            details = [role, *languages, *([] if active else ["inactive"])]
            audit.record(member.study, Act.MEMBER, f"{name}: {', '.join(details)}")
    except IntegrityError:
        raise Refusal(_("This study has a member named “%(name)s” already.") % {"name": name}) from None
    return member


def imported_coder(study: Study, name: str) -> Member:
    """The member whose answers a sheet holds. A sheet that names an existing member speaks for that person."""
    return Member.objects.get_or_create(study=study, name=name, defaults={"imported": True})[0]


def coders_of(study: Study) -> QuerySet[Member]:
    """Those who can be given work, whether or not they have opened their invitation yet."""
    return study.members.filter(active=True, imported=False, role__in=CODERS)


def _leads(study: Study) -> QuerySet[Member]:
    return study.members.filter(role=Role.LEAD, active=True, user__isnull=False)
