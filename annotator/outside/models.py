from django.db import models

from annotator.studies.models import Study


class Consent(models.Model):
    """A lead lets this study's text go to this address. It lapses when the owner sets up another."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="+")
    url = models.CharField(max_length=300)
