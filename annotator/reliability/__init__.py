"""Agreement between coders, frozen per round."""
