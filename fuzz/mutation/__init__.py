"""Measures how many one-line mistakes in the simd backend a default run catches."""
