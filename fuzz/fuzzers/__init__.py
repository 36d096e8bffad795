"""Fuzzers that look for bugs in xnn-conform's own code. Those named `test_*` are short, and pytest runs them."""
