"""Accounts, studies, members and one-time links."""

import uuid

from django.contrib.auth.models import AbstractUser
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class User(AbstractUser):
    language = models.CharField(max_length=8, blank=True)  # of the interface; blank follows the browser
    is_owner = models.BooleanField(default=False)  # the first real account
    is_demo = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["is_owner"], condition=models.Q(is_owner=True), name="one_owner")
        ]


class Study(models.Model):
    class Kind(models.TextChoices):
        SESSIONS = "sessions", _("Think-aloud or dialogue: code transcripts, with or without logs")
        SCREENING = (
            "screening",
            _("Screening: compare responses to a text's sentences with known outcomes"),
        )

    name = models.CharField(_("Name"), max_length=120, unique=True)
    kind = models.CharField(max_length=12, choices=Kind.choices, default=Kind.SESSIONS)
    kappa_target = models.FloatField(_("Target for kappa"), default=0.7)
    hide_outcomes = models.BooleanField(_("Hide whether actions were correct"), default=False)
    # Session attributes and extra columns that coders and detectors may see.
    shown_attributes = models.JSONField(default=list)
    is_demo = models.BooleanField(default=False)
    salt = models.UUIDField(default=uuid.uuid4)  # of the pseudonyms in shareable exports
    created = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name

    @property
    def is_screening(self) -> bool:
        return self.kind == self.Kind.SCREENING


class Role(models.TextChoices):
    LEAD = "lead", _("Lead")
    CODER = "coder", _("Coder")
    VIEWER = "viewer", _("Viewer")


class Member(models.Model):
    """A person in a study. Imported coders, and invited ones until they join, have no account."""

    study = models.ForeignKey(Study, models.PROTECT, related_name="members")
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="memberships")
    name = models.CharField(max_length=150)
    role = models.CharField(max_length=8, choices=Role.choices, default=Role.CODER)
    languages = models.JSONField(default=list)  # empty: any
    active = models.BooleanField(default=True)
    imported = models.BooleanField(default=False)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["study", "user"], name="one_membership"),
            models.UniqueConstraint(fields=["study", "name"], name="distinct_member_names"),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def is_lead(self) -> bool:
        return self.role == Role.LEAD

    def reads(self, language: str) -> bool:
        return not language or not self.languages or language in self.languages


class Link(models.Model):
    """A link that works once. Only the hash of its token is stored."""

    class Kind(models.TextChoices):
        FIRST_ACCOUNT = "first-account"
        INVITATION = "invitation"
        SIGN_IN = "sign-in"
        RESET = "reset"

    kind = models.CharField(max_length=16, choices=Kind.choices)
    digest = models.CharField(max_length=64, unique=True)
    member = models.ForeignKey(Member, models.CASCADE, null=True)
    user = models.ForeignKey(User, models.CASCADE, null=True)
    expires = models.DateTimeField()


class Token(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    created = models.DateTimeField(default=timezone.now)


class Act(models.TextChoices):
    IMPORT = "import", _("Imported files")
    UNDO = "undo", _("Undid an import")
    CODEBOOK = "codebook", _("Changed the codebook")
    MEMBER = "member", _("Changed the team")
    SETTINGS = "settings", _("Changed the settings")
    OPEN = "open", _("Opened a round")
    CLOSE = "close", _("Closed a round")
    RULING = "ruling", _("Ruled on a segment")
    OUTCOME = "outcome", _("Changed a participant's outcome")
    EXPORT = "export", _("Exported data")
    REDACTION = "redaction", _("Redacted a name")
    ERASURE = "erasure", _("Erased data")


class AuditEntry(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="audit_trail")
    member = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+")  # none: a command
    act = models.CharField(max_length=16, choices=Act.choices)
    detail = models.TextField(blank=True)
    created = models.DateTimeField(default=timezone.now)


class Backup(models.Model):
    """A copy of the whole installation that was made, which an erasure cannot reach."""

    place = models.TextField()
    created = models.DateTimeField(default=timezone.now)
