"""What coding agents and git are doing: the spool, the runs and the ledger of trits."""
