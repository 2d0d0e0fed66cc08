"""What Tidelamp knows of each coding agent: one module for each, which `adapter.AGENTS` lists.

The hook loads these on every tool call, so they import only light modules of the standard library.
"""
