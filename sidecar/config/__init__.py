"""The settings, their loading, and the admin's rules on reading."""
