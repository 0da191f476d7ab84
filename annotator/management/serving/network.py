"""Where the server listens, the address at which others reach it, and its certificate."""

import errno
import ipaddress
import socket
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import psutil
from django.conf import settings

from annotator.errors import Refusal

PRIVATE = ("127.0.0.1", "localhost")
EVERYWHERE = "0.0.0.0"
CERTIFICATE_LIFE = timedelta(days=800)  # Apple's systems refuse more than 825


def free_address(host: str, port: int) -> str:
    """The IP address of `host`. The server would share a busy port without a word, so that is tried here."""
    try:
        with socket.create_server((host, port)) as probe:
            return probe.getsockname()[0]
    except (OSError, OverflowError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            advice = f"CodeAloud may be running already; if not, add --port {port + 1}."
            raise Refusal(f"Port {port} is in use. {advice}") from None
        raise Refusal(f"Cannot listen on {host}, port {port}: {error}") from None


def names(host: str) -> list[str]:
    """What browsers may call this machine, the likeliest first."""
    if host != EVERYWHERE:
        return [host]
    up = {name for name, state in psutil.net_if_stats().items() if state.isup}
    found = [each for name, addresses in psutil.net_if_addrs().items() if name in up for each in addresses]
    addresses = [ipaddress.ip_address(each.address) for each in found if each.family == socket.AF_INET]
    return [*(str(each) for each in addresses if not each.is_loopback and not each.is_link_local), socket.gethostname()]


def wait_until_served(address: str, port: int) -> None:
    while True:
        with suppress(OSError), socket.create_connection((PRIVATE[0] if address == EVERYWHERE else address, port), 1):
            return
        time.sleep(0.02)


def own_certificate(names: list[str]) -> tuple[Path, Path]:
    """A self-signed certificate and its key, made on first use and again when it has run out."""
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    certificate, key_file, now = settings.HOME / "certificate.pem", settings.HOME / "certificate.key", datetime.now(UTC)
    if certificate.exists() and x509.load_pem_x509_certificate(certificate.read_bytes()).not_valid_after_utc > now:
        return certificate, key_file

    def alternative(name: str) -> x509.GeneralName:
        try:
            return x509.IPAddress(ipaddress.ip_address(name))
        except ValueError:
            return x509.DNSName(name.encode("idna").decode())

    key, subject = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=CodeAloud")
    period = now - timedelta(days=1), now + CERTIFICATE_LIFE
    builder = x509.CertificateBuilder(subject, subject, key.public_key(), x509.random_serial_number(), *period)
    builder = builder.add_extension(x509.SubjectAlternativeName(map(alternative, [*names, *PRIVATE])), critical=False)
    builder = builder.add_extension(x509.ExtendedKeyUsage([x509.ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
    pem = serialization.Encoding.PEM
    key_file.touch(mode=0o600)
    key_file.write_bytes(key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()))
    certificate.write_bytes(builder.sign(key, hashes.SHA256()).public_bytes(pem))
    return certificate, key_file


def fingerprint(certificate: Path) -> str:
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes

    return x509.load_pem_x509_certificate(certificate.read_bytes()).fingerprint(hashes.SHA256()).hex()
