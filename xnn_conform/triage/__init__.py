"""From a failing case to a finding: confirming, shrinking, identifying, grouping and excusing it."""
