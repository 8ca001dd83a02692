"""Sessions and history in, candidates out."""
