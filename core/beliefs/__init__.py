"""The belief model, which turns readings into events, evidence, beliefs and notable events."""
