"""Keeps stored markers true as the library changes."""
