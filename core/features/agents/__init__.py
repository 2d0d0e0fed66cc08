"""Coding agents: their runs, their alerts, and connecting them.

`connect` installs the hooks. `intake` applies their `spool_entries` to `sessions`, and `traces` adds what no
hook reports; `tracker` calls both at each tick. From sessions come `runs` and their `needs`, which `view`
shows and `alerts` tells of. `go` leads to a run, through `terminals`.
"""
