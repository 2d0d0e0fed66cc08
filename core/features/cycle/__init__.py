"""The 36-cycle clock, its colour chain and its trits."""
