"""Installs and removes the hooks in agents' settings and in git repositories."""
