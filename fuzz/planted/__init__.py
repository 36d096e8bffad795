"""Measures how often a default run catches a realistic bug that is planted in one of golden's kernels."""
