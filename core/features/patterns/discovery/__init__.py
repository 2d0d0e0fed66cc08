"""q_scan: the shapes that a code base repeats, which no list of known patterns could name."""
