"""Derives the felt state: pressure, energy balance, posture, atmosphere and mood."""
