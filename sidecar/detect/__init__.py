"""Finders propose where a segment may be, witnesses say what is there, and the gate decides."""
