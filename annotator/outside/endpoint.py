"""The outside server that the installation's owner has set up. It is kept out of the database, and so of backups."""

import json
import tempfile
from dataclasses import asdict, dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from django.conf import settings
from django.utils.translation import gettext as _

from annotator.errors import Refusal

THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


@dataclass(frozen=True)
class Endpoint:
    url: str
    key: str = field(default="", repr=False)

    @property
    def is_local(self) -> bool:
        return urlsplit(self.url).hostname in THIS_MACHINE


def configured() -> Endpoint | None:
    path = settings.OUTSIDE_FILE
    return Endpoint(**json.loads(path.read_text())) if path.exists() else None


def configure(url: str, key: str) -> None:
    """Without a new key the stored one is kept, but only for the address that it was given for."""
    url, earlier = url.rstrip("/"), configured()
    endpoint = Endpoint(url, key or (earlier.key if earlier and earlier.url == url else ""))
    parts = urlsplit(url)
    if parts.username or parts.query or parts.fragment:
        raise Refusal(_("Leads see the address, so it cannot hold a password or key. Put that in the key's field."))
    if endpoint.key and parts.scheme != "https" and not endpoint.is_local:
        raise Refusal(_("A key would cross the network unencrypted. Use an address that starts with https."))
    with tempfile.NamedTemporaryFile("w", dir=settings.OUTSIDE_FILE.parent, delete=False) as private:
        json.dump(asdict(endpoint), private)
    Path(private.name).replace(settings.OUTSIDE_FILE)


def remove() -> None:
    settings.OUTSIDE_FILE.unlink(missing_ok=True)
