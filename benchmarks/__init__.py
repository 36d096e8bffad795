"""Measurements beyond `xnn-conform bench`. `docs/performance.md` says how to run them and what they gave."""
