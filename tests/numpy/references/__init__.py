"""Interpreters of programs with transformations, which give the expected values."""
