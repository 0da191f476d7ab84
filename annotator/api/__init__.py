"""The REST API: thin ways into the functions that the pages call."""
