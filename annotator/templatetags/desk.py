"""What the outbox needs on every page."""

from django import template

from annotator.studies.models import User

register = template.Library()


@register.filter
def outbox_owner(user: User) -> str:
    """Whose answers wait in a browser. Another installation at the same address has a user with the same key."""
    return f"{user.pk}-{user.date_joined:%Y%m%d%H%M%S}"
