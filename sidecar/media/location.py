"""Where a file's bytes come from. The daemon imports this, so it must not import a decoder."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Location:
    target: str  # a path, or an http(s) URL that answers range requests
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)  # may hold the API key
    size: int | None = None  # the size that the server lists; any other means that the file changed
    bytes_per_second: int | None = None  # None reads at full speed
    hides_chapters: bool = False  # for scoring detection against them
    subtitle_urls: tuple[str, ...] = ()  # for a URL: its subtitle files, best first. A path's are found beside it
    excluded_names: tuple[str, ...] = ()  # patterns for the files beside a path that must not be read
    trust_certificate: bool = False  # the admin chose not to have the server's certificate checked
