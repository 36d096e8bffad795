"""Tools that are pointed at xnn-conform itself. `docs/measurements.md` says how to run them and what they gave.

Each module or folder here is one measure of the harness, run as `python -m fuzz.NAME`, except for two folders:
`fuzzers` looks for bugs in xnn-conform's own code, and `support` holds what the tools share. None imports `tests`.
"""
