"""Studies in which participants respond to the sentences of a text."""
