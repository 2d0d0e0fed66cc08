"""The model step: off until the user names an OpenAI-compatible server."""
