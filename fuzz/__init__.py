"""Tools that test the harness itself. `docs/assurance.md` says how to run them and what they measured."""
