"""The demo's stand-in server with all that only tests need: every dialect and plugin, faults, and Tracearr.

Where a real server's behaviour is unknown it takes the less forgiving choice, so that a client cannot come to
depend on luck.
"""

from tests.standin.faults import Fault
from tests.standin.kinds import Dialect, PluginKind
from tests.standin.server import StandIn
from tests.standin.serving import LoggedRequest
from tests.standin.tracearr import Tracearr

__all__ = ["Dialect", "Fault", "LoggedRequest", "PluginKind", "StandIn", "Tracearr"]
