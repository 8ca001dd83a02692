"""Every setting, with its default, its limits and its words on the Settings page. `loading.py` loads them."""

import re
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    SecretStr,
    field_validator,
    model_validator,
)
from pydantic.fields import FieldInfo
from pydantic_settings import SettingsConfigDict

from sidecar.config.values import (
    ANY_CASE,
    NO_SECRET,
    NUMBERED,
    Addresses,
    LocalPath,
    Names,
    SecondsByType,
    Secret,
    ServerName,
    Types,
    Url,
    from_home,
)
from sidecar.detect.request import DEFAULT_BYTE_BUDGET
from sidecar.model import SegmentType

MEGABYTE = 1_000_000


class Hint(StrEnum):
    """How the Settings page offers a setting."""

    RARE = "rare"  # folded away
    LIBRARIES = "libraries"  # picked from the servers' own list
    USERS = "users"
    BACKFILL_COST = "backfill_cost"
    # Shown only to those who have it:
    EMBY = "emby"
    INTRO_SKIPPER = "intro_skipper"
    TRACEARR = "tracearr"


def holds_secret(field: FieldInfo) -> bool:
    return field.annotation in (SecretStr, list[SecretStr])


Libraries = Annotated[Names, Hint.LIBRARIES]
Users = Annotated[Names, Hint.USERS]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True, str_strip_whitespace=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _read_secret_files(cls, values: Any) -> Any:
        """Each secret can come from a file instead, named by the same setting with `_file` added."""
        if not isinstance(values, dict):
            return values
        values = dict(values)
        for name, field in cls.model_fields.items():
            if holds_secret(field) and (path := values.pop(f"{name}_file", None)):
                try:
                    values[name] = from_home(Path(str(path))).read_text(encoding="utf-8-sig")
                except (OSError, UnicodeError) as error:
                    cause = error.strerror if isinstance(error, OSError) else "it is not UTF-8"
                    raise ValueError(f"cannot read {name}_file {path}: {cause}") from None
        return values


class Service(Section):
    url: Url = Field(title="Address", description="With any base path. A new address needs its key typed again.")
    api_key: Secret = Field(title="API key")
    trust_certificate: bool = Field(
        default=False,
        title="Trust its certificate",
        description="For a self-signed one. Traffic stays encrypted, but any certificate is accepted at this address.",
    )

    @field_validator("api_key")
    @classmethod
    def _not_empty(cls, key: SecretStr) -> SecretStr:
        if not key:
            raise ValueError("it is empty; create an API key in the server's dashboard")
        return key


class ServerSettings(Service):
    name: ServerName = Field(default="main", title="Name", description="Your name for it.")
    tracearr_server_id: Annotated[str, Hint.TRACEARR] = Field(default="", title="Its id in Tracearr")
    awaits_libraries: bool = False  # the pages set it for a server that they add, and set-up clears it


class DemandSettings(Section):
    poll_seconds: Annotated[float, Hint.RARE] = Field(
        default=10, gt=0, title="Seconds between checks of who is watching"
    )
    settle_seconds: Annotated[float, Hint.RARE] = Field(
        default=30,
        ge=0,
        title="Seconds of playing before a scan",
        description="Someone who stops sooner, as when browsing, causes no scan.",
    )
    refresh_seconds: Annotated[float, Hint.RARE] = Field(
        default=900, gt=0, title="Seconds between checks of Next Up and Continue Watching"
    )
    lookahead: int = Field(
        default=3, ge=0, le=25, title="Episodes to prepare", description="Ahead of each viewer, up to 25."
    )
    recent_days: Annotated[float, Hint.RARE] = Field(
        default=30,
        gt=0,
        le=3650,
        title="Days until a user counts as away",
        description="Nothing is scanned ahead for someone who has watched nothing for this long.",
    )
    speculate: Annotated[Literal["awake", "always"], ANY_CASE] = Field(
        default="awake",
        title="When to scan ahead",
        description='"awake" waits until the disks are in use, as when someone is watching. "always" may wake them.',
    )
    arrivals_per_day: int = Field(
        default=20,
        ge=0,
        le=1000,
        title="New titles a day",
        description="New films and first episodes of a season to scan before anyone plays them. 0 means none.",
    )
    backfill: Annotated[Literal["off", "pilots", "starts", "all"], ANY_CASE, Hint.BACKFILL_COST] = Field(
        default="starts",
        title="Prepare first plays (backfill)",
        description='"pilots" is the first episode of each series, "starts" adds films, and "all" is every video. '
        "Sizes are estimates for 1080p files.",
    )
    backfill_gb_per_day: float = Field(
        default=20, gt=0, title="Gigabytes a day for backfill", description="For each server. The rest waits a day."
    )
    slow_libraries: Libraries = Field(
        default=[],
        title="Slow libraries that backfill may read",
        description="Backfill leaves out a library whose reads are slow, such as a cloud mount, unless it is here.",
    )
    check_others: bool = Field(
        default=True,
        title="Check other providers",
        description="Also scan what a plugin such as Intro Skipper has marked, and list where the two differ. "
        "A dry run always does.",
    )


class QueueSettings(Section):
    limit: Annotated[int, Hint.RARE] = Field(
        default=20, ge=1, le=1000, title="Files that may wait for a scan", description="Up to 1,000."
    )


class ScanSettings(Section):
    paused_until: datetime | None = Field(
        default=None,
        title="Pause until",
        description="Until then, video is read only when you press Scan now. Published markers stay.",
    )
    workers: Annotated[int, Hint.RARE] = Field(default=1, ge=1, le=32, title="Scans at once")
    budget_mb: Annotated[float, Hint.RARE] = Field(
        default=DEFAULT_BYTE_BUDGET / MEGABYTE,
        gt=0,
        title="Most megabytes that one scan reads",
        description="The same limit holds for the search for a series' theme music.",
    )
    timeout_seconds: Annotated[float, Hint.RARE] = Field(
        default=600, gt=0, title="Seconds until a stuck scan is stopped"
    )
    weights_dir: Annotated[LocalPath | None, Hint.RARE] = Field(
        default=None,
        title="Folder of the speech model",
        description="It holds model.safetensors of openai/whisper-tiny. If it is not set, that file is fetched once.",
    )

    def is_paused(self, now: float) -> bool:
        return self.paused_until is not None and now < self.paused_until.timestamp()

    @field_validator("paused_until")
    @classmethod
    def _has_timestamp(cls, moment: datetime | None) -> datetime | None:
        if moment and not 1971 < moment.year < 3000:
            raise ValueError("write a date and time, such as 2030-01-31T18:00:00Z")
        return moment


class RuleSettings(Section):
    libraries: Libraries = []
    series: Names = Field(default=[], description="Whole titles.")
    users: Users = []
    paths: Annotated[Names, Hint.RARE] = Field(
        default=[], description="Folders or patterns such as */Anime/*, as the server sees them."
    )


class LibrariesByType(Section):
    intro: Libraries = []
    credits: Libraries = []
    recap: Libraries = []
    preview: Libraries = []


class TypeSettings(Section):
    off: Types = Field(
        default=[],
        title="Off everywhere",
        description="A type that is not ticked is not searched for, and only your own times are published.",
    )
    off_in: LibrariesByType = Field(default=LibrariesByType(), title="Off by library")


class PathSettings(Section):
    server_path: str = Field(min_length=1, title="Folder on the server")
    local_path: LocalPath | None = Field(
        default=None,
        title="The same folder, as the sidecar sees it",
        description="If set, its files are read directly.",
    )
    daily_budget_mb: float | None = Field(
        default=None, gt=0, title="Most megabytes read a day", description="Optional."
    )
    read_mb_per_second: float | None = Field(
        default=None, ge=0.01, title="Most megabytes read a second", description="Optional."
    )


class PublishSettings(Section):
    dry_run: bool = Field(default=False, description="Scan, and publish nothing.")
    start_delay_seconds: SecondsByType = Field(
        default={}, title="Start markers later", description="In seconds. Times that you typed stay."
    )
    end_advance_seconds: SecondsByType = Field(
        default={}, title="End markers earlier", description="In seconds, unless they end the file."
    )
    play_new_opening_once: bool = Field(
        default=False, title="Play a new opening once", description="The first episode that has it gets no Skip Intro."
    )
    edl: Annotated[bool, Hint.RARE] = Field(
        default=False,
        title="Write EDL files",
        description="For Kodi, beside the videos. It needs a folder that is read directly.",
    )
    allow_overwrite: Annotated[bool, Hint.RARE, Hint.INTRO_SKIPPER] = Field(
        default=False,
        title="Write through Intro Skipper",
        description="On Jellyfin 10.10, where writing this way deletes the markers that other plugins made.",
    )
    skip_previews_on_emby: Annotated[bool, Hint.EMBY] = Field(
        default=False,
        title="Skip previews on Emby",
        description="Mark credits that only a preview follows, although Emby then skips the preview too.",
    )


class AutoSkipSettings(Section):
    users: Users = Field(default=[], description="Tick none to mean all users.")
    clients: Names = Field(
        default=[], title="Players", description="As the server's dashboard names them. Empty means all."
    )
    types: Types = [SegmentType.INTRO, SegmentType.CREDITS]


class NotifySettings(Section):
    urls: Addresses = Field(
        default=[],
        max_length=20,
        title="Addresses",
        description="In Apprise's form, such as ntfy://host/topic or discord://id/token. Untick one to remove it.",
    )
    after_seconds: float = Field(
        default=600,
        ge=0,
        title="Seconds before an alert",
        description="How long a problem must last. If it comes and goes, its times are added up.",
    )
    weekly_summary: bool = Field(default=False, description="Playbacks, video read, and files that need attention.")

    @property
    def addresses(self) -> list[str]:
        return [address.get_secret_value() for address in self.urls]


class UpkeepSettings(Section):
    retire_days: Annotated[float, Hint.RARE] = Field(
        default=30, gt=0, title="Days until a removed video loses its markers"
    )
    delete_days: Annotated[float, Hint.RARE] = Field(default=90, gt=0, title="Days until a removed video is forgotten")


class ConsoleSettings(Section):
    host: str = Field(default="127.0.0.1", min_length=1)
    port: int = Field(default=8099, ge=0, le=65535)
    token: Secret = NO_SECRET
    webhook_token: Secret = NO_SECRET
    base_path: str = ""
    allowed_hosts: Names = []

    @field_validator("base_path")
    @classmethod
    def _one_leading_slash(cls, path: str) -> str:
        if not re.fullmatch(r"[\w./~-]*", path, re.ASCII):
            raise ValueError("write only the path, such as /sidecar")
        return f"/{path.strip('/')}".rstrip("/")


class LogSettings(Section):
    format: Annotated[Literal["text", "json"], ANY_CASE] = "text"
    level: Annotated[Literal["debug", "info", "warning", "error"], ANY_CASE] = "info"


class Settings(BaseModel):
    # Not a BaseSettings: `loading.py` lays the environment over the file, so that the demo's settings stay its own.
    model_config = SettingsConfigDict(
        env_prefix="SIDECAR_",
        env_nested_delimiter="__",
        env_ignore_empty=True,
        extra="forbid",
        hide_input_in_errors=True,
    )

    data_dir: LocalPath = Path("data")
    servers: Annotated[list[ServerSettings], NUMBERED] = []
    demand: DemandSettings = Field(default=DemandSettings(), title="What to scan")
    queue: QueueSettings = QueueSettings()
    scan: ScanSettings = Field(default=ScanSettings(), title="Scanning")
    include: RuleSettings = Field(default=RuleSettings(), title="Scan only these")
    exclude: RuleSettings = Field(default=RuleSettings(), title="Never scan these")
    types: TypeSettings = Field(default=TypeSettings(), title="Types of marker")
    paths: Annotated[list[PathSettings], NUMBERED, Hint.RARE] = Field(
        default=[], title="Folders", description="Read a folder directly, or limit how much of it is read."
    )
    publish: PublishSettings = Field(default=PublishSettings(), title="Publishing")
    auto_skip: Annotated[list[AutoSkipSettings], NUMBERED] = Field(
        default=[],
        title="Auto-skip",
        description="Each entry moves these users' players past markers, with no button to press.",
    )
    notify: NotifySettings = Field(default=NotifySettings(), title="Alerts")
    tracearr: Annotated[Service | None, Hint.RARE] = Field(
        default=None, description="An extra source of viewing history."
    )
    upkeep: UpkeepSettings = Field(default=UpkeepSettings(), title="Cleaning up")
    console: ConsoleSettings = ConsoleSettings()
    log: LogSettings = LogSettings()

    @property
    def defers_to_others(self) -> bool:
        """Whether a type that another provider has marked is passed over. EDL files need segments of our own."""
        return not (self.publish.edl or self.publish.dry_run or self.demand.check_others)

    @model_validator(mode="after")
    def _agree(self) -> Self:
        names = [server.name for server in self.servers]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise ValueError(f"two servers are named {twice!r}; give each its own name")
        if self.publish.edl and not any(path.local_path for path in self.paths):
            raise ValueError("publish.edl writes beside the videos, so paths.local_path must be set for a folder")
        return self
