"""Running a backend: the `Tester` gives every verdict, and `Triage` turns a failing case into a form."""
