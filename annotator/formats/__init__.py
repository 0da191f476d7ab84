"""Bytes to plain records, one module per format. Nothing here knows Django; `reading.read` is the way in."""
