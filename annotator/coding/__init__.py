"""Rounds, draws, assignments, answers, resolutions and labels."""
