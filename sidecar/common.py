"""What all the servers' pipelines share."""

from dataclasses import dataclass

from sidecar.catalog.catalog import Catalog
from sidecar.config.budgets import Budgets
from sidecar.config.rules import Rules
from sidecar.config.settings import Settings
from sidecar.queue import CandidateQueue
from sidecar.runtime.activity import Activity
from sidecar.runtime.clock import Clock
from sidecar.store.store import Store


@dataclass
class Common:
    """A save replaces `settings` and `rules`. So read them when they are used, and keep no copy."""

    settings: Settings
    clock: Clock
    store: Store
    catalog: Catalog
    queue: CandidateQueue
    rules: Rules
    budgets: Budgets
    activity: Activity
