"""Summaries of segments, written by a language model and checked by a person."""
