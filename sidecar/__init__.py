"""Skip Credits and Skip Intro for Jellyfin and Emby. The Python modules are internal: see docs/api.md."""

import os

__version__ = "0.4.0"

# These libraries report to their makers unless told not to, and each reads its switch as it is imported.
# Every process of ours runs this file first.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")
