"""Jellyfin, Emby and Tracearr. Ticks, dialects and status codes stop here."""
