"""Admin pages, JSON API and metrics."""
