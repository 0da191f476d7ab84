import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.installation import ROOT


@pytest.mark.any_database
def test_a_wheel_holds_every_file_of_the_packages(tmp_path):
    source = tmp_path / "source"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "*.po"))
    wanted = {
        path.relative_to(source).as_posix()
        for name in ("annotator", "modeling")
        for path in (source / name).rglob("*.*")
    }
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", source], check=True, capture_output=True
    )
    assert wanted - set(zipfile.ZipFile(next(source.glob("dist/*.whl"))).namelist()) == set()
