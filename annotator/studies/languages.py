"""Languages of research text, stored as ISO 639 codes. A blank means that the language is not known."""

from functools import cache

from babel import Locale
from babel.core import get_global
from django.utils.translation import get_language
from django.utils.translation import gettext as _


@cache
def _spellings() -> dict[str, str]:
    names = {name.casefold(): code for ui in ("de", "en") for code, name in Locale(ui).languages.items()}
    codes = {code: code for code in Locale("en").languages}
    aliases = {old: new for old, new in get_global("language_aliases").items() if new in codes}
    return {str(spelling): str(code).split("_")[0] for spelling, code in (aliases | names | codes).items()}


def language_code(text: str) -> str | None:
    """`de` for "DE", "de-AT", "deu", "German" or "Deutsch"; None for what names no language."""
    spelling = text.strip().casefold()
    if not spelling:
        return ""
    return _spellings().get(spelling) or _spellings().get(spelling.replace("_", "-").split("-")[0])


def language_name(code: str) -> str:
    if not code:
        return _("Language not set")
    return Locale((get_language() or "en")[:2]).languages.get(code, code)
