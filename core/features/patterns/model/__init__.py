"""Asks a language model for rewrites and notes. It is off until the user names a server."""
