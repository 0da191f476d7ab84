"""One-time links: the only way to an account, since there is no mail server and no default password."""

import hashlib
import secrets
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from annotator.errors import Refusal
from annotator.studies import audit
from annotator.studies.models import Act, Link, Member, Study, User
from annotator.studies.team import add_lead

LIFETIME = timedelta(days=7)


def digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


@transaction.atomic
def issue(kind: Link.Kind, member: Member | None = None, user: User | None = None) -> str:
    """A new link, which replaces any earlier one for the same purpose."""
    token = secrets.token_urlsafe(32)
    Link.objects.filter(kind=kind, member=member, user=user).delete()
    Link.objects.create(kind=kind, digest=digest(token), member=member, user=user, expires=timezone.now() + LIFETIME)
    return settings.SITE_URL + reverse("link", args=[token])


def invite(member: Member) -> str:
    """A member who has joined gets no further link, or a lead could take over their account."""
    if member.user_id or not member.active:
        raise Refusal(_("Only an active member who has not joined yet can be invited."))
    return issue(Link.Kind.INVITATION, member=member)


def find(token: str) -> Link | None:
    return Link.objects.filter(digest=digest(token), expires__gt=timezone.now()).exclude(member__active=False).first()


@transaction.atomic
def redeem(link: Link, user: User) -> None:
    """Use the link up and save `user`, who may be new, with what the link grants."""
    if not Link.objects.filter(pk=link.pk).delete()[0]:
        raise Refusal(_("This link has been used already."))
    if link.kind == Link.Kind.FIRST_ACCOUNT:
        user.is_owner = True
    user.save()
    if link.kind == Link.Kind.FIRST_ACCOUNT:
        for study in Study.objects.all():  # the demo, and studies that commands made
            add_lead(study, user)
    elif link.member:
        if link.member.study.members.filter(user=user).exists():
            raise Refusal(_("You are a member of this study already. Sign out, so that the invited person can join."))
        Member.objects.filter(pk=link.member.pk, user=None).update(user=user, imported=False)
        with audit.acting(link.member):
            audit.record(link.member.study, Act.MEMBER, f"{link.member} = {user.username}")
