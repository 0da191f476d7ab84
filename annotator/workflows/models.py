"""Imports: their files, what the lead said about them, and what it takes to undo them."""

from django.db import models
from django.utils import timezone

from annotator.corpus.models import Batch, Session
from annotator.jobs.models import Job
from annotator.studies.models import Member, Study


class Import(models.Model):
    """A draft while files are dropped and checked; done once its batch is published."""

    class State(models.TextChoices):
        DRAFT = "draft"
        DONE = "done"
        UNDONE = "undone"

    study = models.ForeignKey(Study, models.PROTECT, related_name="imports")
    member = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+")
    state = models.CharField(max_length=8, choices=State.choices, default=State.DRAFT)
    on_page = models.BooleanField(default=True)  # a command's draft is nobody's to continue
    batch = models.OneToOneField(Batch, models.SET_NULL, null=True, related_name="+")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")  # reading or storing it
    choices = models.JSONField(default=dict)
    preview = models.JSONField(null=True)
    counts = models.JSONField(default=dict)  # what it added
    changes = models.JSONField(default=dict)  # what it did outside its batch
    changed = models.DateTimeField(default=timezone.now)


class Upload(models.Model):
    """After the import only logs and session sheets keep their file: sessions that come later may need them."""

    owner = models.ForeignKey(Import, models.CASCADE, related_name="uploads")
    name = models.CharField(max_length=255)
    size = models.BigIntegerField()
    file = models.FileField(max_length=200, blank=True)
    options = models.JSONField(default=dict)
    session = models.CharField(max_length=200, blank=True)  # for a file that names none
    coder = models.CharField(max_length=150, blank=True)  # likewise
    digest = models.CharField(max_length=64, blank=True)
    layout = models.CharField(max_length=64, blank=True)  # a hash of its header, by which choices are remembered

    class Meta:
        ordering = ["id"]


class Origin(models.Model):
    """What a session was imported from, which outlasts corrections to it."""

    session = models.OneToOneField(Session, models.CASCADE, related_name="origin")
    fingerprint = models.CharField(max_length=64, blank=True)  # of its transcript
    log_ids = models.JSONField(default=list)
    began = models.FloatField(null=True)  # since 1970, where the transcript had dates
