"""Campaigns: running many cases in workers, and turning failures into findings."""
