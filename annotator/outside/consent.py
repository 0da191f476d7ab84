"""Whether a study's text may leave the installation."""

from django.utils.translation import gettext as _

from annotator.errors import Refusal
from annotator.outside.endpoint import Endpoint, configured
from annotator.outside.models import Consent
from annotator.studies import audit
from annotator.studies.models import Act, Study


def allowed(study: Study) -> Endpoint | None:
    endpoint = configured()
    return endpoint if endpoint and Consent.objects.filter(study=study, url=endpoint.url).exists() else None


def required(study: Study) -> Endpoint:
    if endpoint := allowed(study):
        return endpoint
    raise Refusal(_("Outside models are switched off for this study. A lead can switch them on under Privacy."))


def give(study: Study, url: str) -> None:
    """`url` is the address that the lead was shown."""
    endpoint = configured()
    if endpoint is None or endpoint.url != url:
        raise Refusal(_("The outside server has changed since this page was opened. Look at it again."))
    Consent.objects.update_or_create(study=study, defaults={"url": url})
    audit.record(study, Act.SETTINGS, _("Outside models switched on: %(url)s") % {"url": url})


def withdraw(study: Study) -> None:
    if Consent.objects.filter(study=study).delete()[0]:
        audit.record(study, Act.SETTINGS, _("Outside models switched off"))
