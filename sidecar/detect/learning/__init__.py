"""Learning a series' themes, which is the only detection that reads several files."""

from sidecar.detect.learning.job import learn

__all__ = ["learn"]
