"""Keeps the situation, which is what currently holds, with the signals and rules that change it."""
