"""What spans subjects."""
