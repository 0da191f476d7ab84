"""A large study's tally, kept so that its pages need not read every answer."""

from django.db import models

from annotator.jobs.models import Job


class StoredTally(models.Model):
    """It goes with its job, which redaction and erasure remove."""

    job = models.OneToOneField(Job, models.CASCADE, related_name="+")
    arrays = models.BinaryField()
