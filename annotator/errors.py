"""The one error that is meant for users."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.utils.translation import gettext as _

from annotator.formats.problems import FormatError, Problem


class Refusal(Exception):
    """The request cannot be carried out. The message says why, in the user's words, and nothing was changed."""


def worded(problem: Problem) -> str:
    return _(problem.template) % problem.params


@contextmanager
def refusing_bad_files() -> Iterator[None]:
    """Turn what a reader or writer of files raises into a refusal in the user's language."""
    try:
        yield
    except FormatError as error:
        row, text = error.problem.row, worded(error.problem)
        raise Refusal(_("Row %(row)s: %(text)s") % {"row": row, "text": text} if row else text) from error
