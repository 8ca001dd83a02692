import pytest

from tests.rig import BOTH_SERVERS


@pytest.fixture(params=BOTH_SERVERS)
def rig(request, rigged):
    return rigged(request.param)
