"""Personal tokens for the API. Only their hashes are stored."""

import secrets

from annotator.studies.links import digest
from annotator.studies.models import Token, User


def issue(user: User, name: str) -> str:
    secret = f"ca_{secrets.token_urlsafe(32)}"
    user.tokens.create(name=name, digest=digest(secret))
    return secret


def holder(secret: str) -> User | None:
    token = Token.objects.select_related("user").filter(digest=digest(secret), user__is_active=True).first()
    return token.user if token else None
