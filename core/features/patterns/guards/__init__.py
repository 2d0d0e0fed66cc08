"""Decides whether a rewrite keeps the program's behaviour, by the checks that `builtin.toml` names."""
