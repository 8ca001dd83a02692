"""Skip Credits and Skip Intro for Jellyfin and Emby. The Python modules are internal: see docs/api.md."""
