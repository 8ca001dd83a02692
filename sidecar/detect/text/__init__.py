"""Evidence from the lettering in the picture."""
