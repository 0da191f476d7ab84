"""Naming form fields after values from users' files, which may be long or hold line breaks that browsers rewrite."""

from hashlib import blake2s


def token(value: str) -> str:
    return blake2s(value.encode(), digest_size=8).hexdigest()
