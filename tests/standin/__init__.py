"""The demo's stand-in server with all that only tests need: every dialect and plugin, faults, and Tracearr."""

from sidecar.demo.standin import Dialect, Fault, LoggedRequest, PluginKind, StandIn, Tracearr

__all__ = ["Dialect", "Fault", "LoggedRequest", "PluginKind", "StandIn", "Tracearr"]
