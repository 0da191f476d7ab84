"""`codealoud password`: a link for someone who is locked out."""

from typing import Any

from axes.utils import reset
from django.core.management import CommandParser

from annotator.errors import Refusal
from annotator.management import base
from annotator.studies import links
from annotator.studies.models import Link, User


class Command(base.Command):
    help = "Print a one-time link with which an account's holder chooses a new password."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("account", nargs="?", help="by default, the installation's owner")

    def handle(self, *, account: str | None, **options: Any) -> None:
        user = (
            User.objects.filter(username__iexact=account) if account else User.objects.filter(is_owner=True)
        ).first()
        if user is None:
            names = ", ".join(User.objects.values_list("username", flat=True)) or "none"
            raise Refusal(f"There is no such account. Accounts: {names}.")
        reset(username=user.username)
        link = links.issue(Link.Kind.RESET, user=user)
        self.stdout.write(f"A new password for {user.username} can be chosen here, once, while CodeAloud runs:\n{link}")
