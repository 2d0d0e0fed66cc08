"""Logs pulses in each project's journal, and computes the coherence reading that they feed."""
