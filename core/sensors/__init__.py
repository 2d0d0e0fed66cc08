"""The sources of events, one file each. A sensor reports; it never decides."""
