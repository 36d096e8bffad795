"""Measures how much of XNNPACK's graph and operator code a run reaches."""
