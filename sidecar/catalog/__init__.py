"""The one owner of what is known about a file: whether it has changed, and what it still needs."""
