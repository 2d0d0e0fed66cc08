"""Pulses and the journal that holds them, and the coherence reading that they feed."""
