"""Evidence from the sound: voices and themes."""
