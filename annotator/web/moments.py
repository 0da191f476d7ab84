"""Moments in a recording, as people type and read them."""

from typing import Any

from django import forms
from django.utils.dateparse import parse_duration
from django.utils.translation import gettext_lazy as _


def written(seconds: float) -> str:
    """To the millisecond, so that a form sent back unchanged changes nothing."""
    minutes, milliseconds = divmod(round(abs(seconds) * 1000), 60_000)
    hours, minute = divmod(minutes, 60)
    second = f"{milliseconds / 1000:06.3f}".removesuffix("0").removesuffix("0")
    return f"{'-' if seconds < 0 else ''}{f'{hours}:' if hours else ''}{minute:02}:{second}"


class MomentField(forms.RegexField):
    default_error_messages = {"invalid": _("Write a time as 1:02.5, as 1:01:02.5 or in seconds.")}

    def __init__(self, **options: Any) -> None:
        super().__init__(r"^-?\d{1,10}(:[0-5]\d){0,2}([.,]\d{1,12})?$", strip=True, **options)

    def prepare_value(self, value: Any) -> Any:
        return written(value) if isinstance(value, int | float) else value

    def clean(self, value: Any) -> float | None:
        text = super().clean(value)
        if not text:
            return None
        try:
            return round(parse_duration(text).total_seconds(), 3)  # type: ignore[union-attr]
        except OverflowError:
            raise forms.ValidationError(self.error_messages["invalid"]) from None
