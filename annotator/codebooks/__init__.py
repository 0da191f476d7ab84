"""Dimensions, codes and their versions."""
