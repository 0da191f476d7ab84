"""Saved analyses of the detectors: transfer, inputs, comparisons and errors."""
