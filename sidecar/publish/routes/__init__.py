"""The ways to reach players, one a file."""
