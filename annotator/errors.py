"""The one error that is meant for users."""


class Refusal(Exception):
    """The request cannot be carried out. The message says why, in the user's words, and nothing was changed."""
