import pytest


@pytest.fixture
def without_keyframe_leads(monkeypatch):
    """Generated titles are alike to the byte, so the index alone would find them."""
    monkeypatch.setattr("sidecar.detect.index.rhythm.MOST_KEYFRAMES", 0)
