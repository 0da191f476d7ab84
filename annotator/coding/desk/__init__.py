"""What the coding desk shows a coder. Nothing in it tells of other coders, scores, or why a segment was chosen."""
