"""Runs the clock of 36 cycles, with its chain of colours and its three trits."""
