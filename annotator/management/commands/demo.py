"""`codealoud demo`: add the invented study."""

from typing import Any

from annotator.management import base
from annotator.workflows.demo import add_demo


class Command(base.Command):
    help = "Add the demo study, unless it is there. `start --demo` does this for you."

    def handle(self, **options: Any) -> None:
        with self.progress() as progress:
            add_demo(progress)
