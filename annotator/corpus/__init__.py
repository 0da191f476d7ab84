"""Sessions, utterances, events, anchors and segments."""
