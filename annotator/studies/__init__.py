"""Accounts, studies, members and the one permission rule."""
