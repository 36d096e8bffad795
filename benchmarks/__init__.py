"""Measurements beyond `xnn-conform bench`. `docs/measurements.md` says how to run them and what they gave."""
