"""Filters of the desk's templates."""

from collections import Counter
from unicodedata import bidirectional

from django import template

from annotator.studies.models import User

register = template.Library()


@register.filter
def outbox_owner(user: User) -> str:
    """Whose answers wait in a browser. Another installation at the same address has a user with the same key."""
    return f"{user.pk}-{user.date_joined:%Y%m%d%H%M%S}"


@register.filter
def direction(text: str) -> str:
    """By the majority of its letters. `dir="auto"` goes by the first, which in Arabic may be the H of H2O."""
    letters = Counter(map(bidirectional, text))
    return "rtl" if letters["R"] + letters["AL"] > letters["L"] else "ltr"
