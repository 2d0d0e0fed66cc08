"""Coding agents: their runs, their alerts, and connecting them."""
