"""The ways to reach players."""
