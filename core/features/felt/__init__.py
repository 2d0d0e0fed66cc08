"""Felt state: pressure, energy balance, posture, atmosphere and mood."""
