"""The servers and plugins that the stand-in can be."""

from enum import StrEnum, auto


class Dialect(StrEnum):
    JELLYFIN_10_10 = "jellyfin-10.10.7"
    JELLYFIN_10_11 = "jellyfin-10.11.11"
    JELLYFIN_12 = "jellyfin-12.0.0"
    EMBY_4_8 = "emby-4.8.11.0"
    EMBY_4_9 = "emby-4.9.1.90"

    @property
    def is_emby(self) -> bool:
        return self.startswith("emby")

    @property
    def version(self) -> str:
        return self.partition("-")[2]


class PluginKind(StrEnum):
    BRIDGE = auto()
    OLD_BRIDGE = auto()  # a build from before markers
    INTRO_SKIPPER_A = auto()  # timestamps in seconds; deletes every provider's rows
    INTRO_SKIPPER_B = auto()  # one row a type, which its analysis may overwrite; deletes some other providers' rows
    INTRO_SKIPPER_C = auto()  # one row a type, which its analysis leaves alone
    INTRO_SKIPPER_C_WIPING = auto()  # as C, but a write deletes other providers' rows of its type
    INTRO_SKIPPER_CD = auto()  # lists and restores rows as D does, but a write replaces the whole type
    INTRO_SKIPPER_D = auto()  # adds rows
    SEGMENTS_API = auto()
    CHAPTER_API = auto()
    CHAPTER_SEGMENTS = auto()  # takes no markers: it makes its own from chapters


_BRIDGE_BUILDS = (Dialect.JELLYFIN_10_11, Dialect.JELLYFIN_12, Dialect.EMBY_4_9)
BUILDS: dict[PluginKind, tuple[Dialect, ...]] = {
    PluginKind.BRIDGE: _BRIDGE_BUILDS,
    PluginKind.OLD_BRIDGE: _BRIDGE_BUILDS,
    PluginKind.INTRO_SKIPPER_A: (Dialect.JELLYFIN_10_10,),
    PluginKind.INTRO_SKIPPER_B: (Dialect.JELLYFIN_10_11, Dialect.JELLYFIN_12),
    PluginKind.INTRO_SKIPPER_C: (Dialect.JELLYFIN_10_11, Dialect.JELLYFIN_12),
    PluginKind.INTRO_SKIPPER_C_WIPING: (Dialect.JELLYFIN_10_11,),
    PluginKind.INTRO_SKIPPER_CD: (Dialect.JELLYFIN_12,),
    PluginKind.INTRO_SKIPPER_D: (Dialect.JELLYFIN_12,),
    PluginKind.SEGMENTS_API: (Dialect.JELLYFIN_10_10, Dialect.JELLYFIN_10_11),
    PluginKind.CHAPTER_SEGMENTS: (Dialect.JELLYFIN_10_10, Dialect.JELLYFIN_10_11, Dialect.JELLYFIN_12),
    PluginKind.CHAPTER_API: (Dialect.EMBY_4_8, Dialect.EMBY_4_9),
}
