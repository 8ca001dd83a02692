"""Taking over other providers' markers."""

from sidecar.admin.actions import Admin
from sidecar.admin.views.shapes import AdoptionReport, Adoptions
from sidecar.app import Daemon


def adoptions(daemon: Daemon) -> Adoptions:
    return Adoptions(
        [
            AdoptionReport(
                **vars(progress), server=name, waiting=pipeline.link.problem if not progress.finished else ""
            )
            for name, pipeline in daemon.pipelines.items()
            if (progress := pipeline.adoption.progress())
        ]
    )


def begin_adoption(daemon: Daemon, server: str = "") -> list[str]:
    """On every server, if none is named. Gives their names."""
    for name in (names := [server] if server else list(daemon.pipelines)):
        pipeline = Admin(daemon).pipeline_named(name)
        pipeline.adoption.begin()
        pipeline.jobs["adopt"].wake()
    return names
