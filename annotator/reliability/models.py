"""A closed round's agreement, as it was computed at the close."""

from django.db import models

from annotator.coding.models import Round


class FrozenAgreement(models.Model):
    round = models.OneToOneField(Round, models.CASCADE, related_name="+")
    by_language = models.JSONField()  # the figures of each language, and of all under "*"
