"""Claim a candidate, scan it in a child process, record it, release it."""
