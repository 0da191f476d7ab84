"""Taking personal data out of a study."""
