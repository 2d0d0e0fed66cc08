"""The checks that decide whether a rewrite keeps behaviour. Each returns its doubt, or None."""
