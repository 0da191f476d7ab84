"""Importing files: `planning` works out what they would add, and `storing` adds all of it or nothing."""
