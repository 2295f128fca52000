"""The hook: a `sh` filter, then a decision, which rewrites a shell line to use `gate run`."""
