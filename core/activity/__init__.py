"""What somebody did, and the spool through which any process reports it."""
