"""The job row is the truth: the broker only wakes a worker, and may lose or repeat a message."""

from django.db import models
from django.utils import timezone

from annotator.studies.models import Member, Study


class Queue(models.TextChoices):
    WORK = "work"
    TRAINING = "training"  # apart, so that a long import or transcription never holds up retraining


class Job(models.Model):
    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    study = models.ForeignKey(Study, models.CASCADE, related_name="jobs")
    member = models.ForeignKey(Member, models.PROTECT, null=True)  # who asked
    task = models.CharField(max_length=200)  # dotted path of a function (job, progress) -> result
    title = models.CharField(max_length=200, blank=True)
    params = models.JSONField(default=dict)
    queue = models.CharField(max_length=16, choices=Queue.choices, default=Queue.WORK)
    language = models.CharField(max_length=8)  # of its messages
    collapses = models.BooleanField(default=False)  # requests that arrive while it waits are served by it

    state = models.CharField(max_length=16, choices=State.choices, default=State.QUEUED, db_index=True)
    attempts = models.IntegerField(default=0)
    share = models.FloatField(default=0)
    step = models.CharField(max_length=200, blank=True)
    result = models.JSONField(default=dict)  # a "url" in it is where the job's page leads on
    error = models.TextField(blank=True)
    created = models.DateTimeField(default=timezone.now)
    due = models.DateTimeField(default=timezone.now)  # when it is next sent to the broker
    heartbeat = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["study", "task"], condition=models.Q(collapses=True), name="one_waiting_job_per_task"
            )
        ]

    @property
    def pending(self) -> bool:
        return self.state in (self.State.QUEUED, self.State.RUNNING)


class Worker(models.Model):
    """When a queue was last served."""

    queue = models.CharField(max_length=16, primary_key=True)
    seen = models.DateTimeField()
