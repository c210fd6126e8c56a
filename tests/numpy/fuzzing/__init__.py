"""Random programs for `fuzz.py`."""
