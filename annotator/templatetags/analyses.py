"""Tags of the analyses' templates."""

from typing import Any

from django import template

from annotator.analyses import reviewing
from annotator.studies.models import Member
from annotator.web.tags import figure

register = template.Library()


@register.inclusion_tag("analyses/invitations.html")
def errors_to_tag(member: Member) -> dict[str, Any]:
    """For the overview, since coders have no Analyses tab."""
    reviews = list(reviewing.reviews_of(member).filter(taggers__member=member))
    return {"reviews": reviews if reviews and not reviewing.is_blind(member) else []}


@register.filter
def p_value(value: float | None) -> str:
    return f"< {figure(0.001, 3)}" if value is not None and value < 0.001 else figure(value, 3)
