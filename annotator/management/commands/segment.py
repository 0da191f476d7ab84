"""codealoud segment STUDY --rule RULE"""

from argparse import ArgumentParser
from typing import Any

from django.utils.translation import gettext as _

from annotator.corpus import describing
from annotator.corpus.material import CONTEXT_FIELDS
from annotator.corpus.models import UNALIGNED, Rule, Session
from annotator.errors import Refusal
from annotator.management import base
from annotator.studies.team import study_named
from annotator.workflows import resegmenting


class Command(base.Command):
    help = "Cut a study's sessions by another rule. Segments that stay the same keep their answers."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study")
        parser.add_argument("--rule", required=True, metavar="RULE", help=", ".join(Rule.values))
        parser.add_argument("--context-column", metavar="NAME", help="the log's column that holds the task context")
        parser.add_argument("--keep-coded-sheets", action="store_true", help="leave coded sheets at a segment per row")
        parser.add_argument("--yes", action="store_true", help="go ahead even if coded segments are retired")

    def handle(self, *args: Any, **options: Any) -> None:
        study, rule, column = study_named(options["study"]), options["rule"], options["context_column"]
        if rule not in Rule.values:
            raise Refusal(_("The rule must be one of: %(rules)s.") % {"rules": ", ".join(Rule.values)})
        if column and column not in (columns := [*CONTEXT_FIELDS, *describing.log_columns(study)]):
            raise Refusal(_("The context column must be one of: %(columns)s.") % {"columns": ", ".join(columns)})
        settings = {"rule": rule} | ({"context_column": column} if column else {})
        plan = resegmenting.Plan(settings, cut_coded_sheets=not options["keep_coded_sheets"])
        try:
            with self.progress() as progress:
                impact = resegmenting.resegment(study, plan, None if options["yes"] else 0, progress)
        except resegmenting.NeedsConfirmation as refusal:
            raise Refusal(f"{refusal} {_('Nothing was changed. Add --yes to go ahead.')}") from None
        self.stdout.write(f"{impact.summary()} {resegmenting.fallback_note(rule, impact)}".strip())
        for session in Session.objects.live(study).filter(alignment__in=UNALIGNED).order_by("id"):
            self.stderr.write(f"{session.name}: {session.get_alignment_display()}")
