"""What the measures and the fuzzers share."""
