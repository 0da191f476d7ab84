"""Makes `.venv` and installs the project there, again whenever its requirements change. Standard library only."""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def prepare(extras: str = "") -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("CodeAloud needs Python 3.11 or newer.")
    wanted = b"".join(
        (ROOT / name).read_bytes() for name in ("pyproject.toml", "requirements.txt", "requirements-dev.txt")
    )
    stamp = VENV / f"installed-{hashlib.sha256(wanted).hexdigest()[:16]}"
    if not PYTHON.exists():
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    if stamp.exists() and extras in stamp.read_text():
        return
    print("Installing CodeAloud in .venv. The first time this takes a few minutes.", file=sys.stderr)
    if subprocess.call([PYTHON, "-m", "pip", "install", "--quiet", "--editable", f".{extras}"], cwd=ROOT):
        sys.exit("The installation failed. Check the network connection, and run this again.")
    stamp.write_text(extras)


def run(*arguments: str) -> NoReturn:
    """Hand over to the project's Python."""
    if os.name != "nt":
        os.execv(PYTHON, [str(PYTHON), *arguments])
    try:
        sys.exit(subprocess.call([PYTHON, *arguments]))
    except KeyboardInterrupt:
        sys.exit(0)
