"""Filters and tags that every template has."""

from typing import Any

from django import template
from django.utils.formats import number_format
from django.utils.translation import gettext as _

from annotator.coding.rounds import waiting_rounds
from annotator.jobs.models import Job
from annotator.jobs.queueing import worker_is_up
from annotator.studies.access import EVERYONE, LEADS, READERS
from annotator.studies.languages import language_name
from annotator.studies.models import Member
from annotator.web import charts

register = template.Library()
register.filter("language", language_name)
register.simple_tag(waiting_rounds)
register.simple_tag(charts.interval)


@register.filter
def figure(value: float | None, places: int = 2) -> str:
    """A statistic in the reader's notation. Say beside it why it is undefined."""
    return _("undefined") if value is None else number_format(f"{value:z.{places}f}", places).replace("-", "−")


def with_interval(value: float | None, low: float | None, high: float | None, places: int = 2) -> str:
    if low is None:
        return figure(value, places)
    ends = _("[%(low)s, %(high)s]") % {"low": figure(low, places), "high": figure(high, places)}
    return f"{figure(value, places)} " + ends.replace(" ", "\xa0")


@register.filter
def percent(share: float | None, places: int = 0) -> str:
    return _("undefined") if share is None else _("%(number)s%%") % {"number": figure(100 * share, places)}


@register.filter
def count(number: int) -> str:
    return number_format(number, force_grouping=True)


@register.filter
def clock(seconds: float | None) -> str:
    if seconds is None:
        return ""
    minutes, second = divmod(int(abs(seconds)), 60)
    hours, minute = divmod(minutes, 60)
    return f"{'−' if seconds <= -1 else ''}{f'{hours}:' if hours else ''}{minute:02}:{second:02}"


@register.simple_tag
def tabs(member: Member) -> list[tuple[str, str]]:
    pages = [
        ("overview", _("Overview"), EVERYONE),
        ("screening", _("Screening"), READERS),
        ("data", _("Data"), LEADS),
        ("codebook", _("Codebook"), EVERYONE),
        ("rounds", _("Rounds"), EVERYONE),
        ("agreement", _("Agreement"), READERS),
        ("segments", _("Segments"), LEADS),
        ("detectors", _("Detectors"), READERS),
        ("analyses", _("Analyses"), READERS),
        ("findings", _("Findings"), READERS),
        ("export", _("Export"), LEADS),
    ]
    unsuited = "analyses" if member.study.is_screening else "screening"  # the analyses relate codes to a log
    return [(name, title) for name, title, roles in pages if member.role in roles and name != unsuited]


@register.inclusion_tag("jobs/status.html")
def job_status(job: Job) -> dict[str, Any]:
    """A job's progress, which follows it and reloads the page when it ends; or why it failed."""
    return {"job": job, "no_worker": job.pending and not worker_is_up(job.queue)}


@register.filter
def is_section_of(address: str, path: str) -> bool:
    """Whether a tab is the current one. The overview's address begins every other, so it has to match whole."""
    return path == address or (address.count("/") > 3 and path.startswith(address))
