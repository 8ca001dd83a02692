"""A stand-in for Jellyfin, Emby and Tracearr, constructed from their specs and documented behaviour.

Where a real server's behaviour is unknown it takes the less forgiving choice, so that a client cannot come to
depend on luck. Times in its Python interface are seconds; ticks appear only in its records and on the wire.
"""

from sidecar.demo.standin.audience import User, Viewer
from sidecar.demo.standin.faults import Fault
from sidecar.demo.standin.plugin import PluginKind
from sidecar.demo.standin.records import Dialect, Item, Marker
from sidecar.demo.standin.server import StandIn
from sidecar.demo.standin.serving import LoggedRequest
from sidecar.demo.standin.tracearr import Tracearr

__all__ = ["Dialect", "Fault", "Item", "LoggedRequest", "Marker", "PluginKind", "StandIn", "Tracearr", "User", "Viewer"]
