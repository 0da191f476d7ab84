"""Loaded before Django's settings, so that no test touches a real installation."""

import atexit
import os
import shutil
import tempfile

os.environ["CODEALOUD_HOME"] = tempfile.mkdtemp(prefix="codealoud-tests-")
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"  # Playwright runs an event loop in the tests' thread
atexit.register(shutil.rmtree, os.environ["CODEALOUD_HOME"], ignore_errors=True)
