"""Models outside this installation, reached through an OpenAI-compatible API."""
