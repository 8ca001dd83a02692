"""Evidence that the container gives away: chapters and the times of subtitles."""
