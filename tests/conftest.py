import os
import signal
from contextlib import contextmanager

import pytest
from hypothesis import HealthCheck, settings

from cda.server import PINNED
from tests.realdata import DATA
from tests.servers import PLAN_ONCE, THROWAWAY_SETTINGS, quick_starts, throwaway_server

# No test can reach a user's server or data folder: a home that is not a folder cannot be started in.
for variable in [name for name in os.environ if name.startswith("NEO4J_")]:
    del os.environ[variable]
os.environ.update(THROWAWAY_SETTINGS, CDA_HOME=os.path.join(os.devnull, "no-home"))  # noqa: PTH118

# A run in the background ignores Ctrl-C, and so would the clients that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=50, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    # The longest files go first, so that parallel workers finish together.
    items.sort(key=lambda item: item.path.name not in ("test_faults.py", "test_sharing.py"))
    if not DATA.is_dir() and not os.environ.get("CI"):
        for item in items:
            if item.get_closest_marker("realdata"):
                item.add_marker(pytest.mark.skip(reason=f"the public files are not in {DATA}"))


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory):
    release = PINNED._replace(settings=(*PINNED.settings, PLAN_ONCE))
    with throwaway_server(tmp_path_factory.mktemp("home"), release, start=False) as server:
        with quick_starts():
            server.ensure_running()
        yield server


@contextmanager
def _emptied(server):
    from tests.graphs import wipe

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CDA_HOME", str(server.home))
        wipe()
        yield server


@pytest.fixture
def graph(shared_server):
    """An empty database, which `cda.api` and the `cda` command both use."""
    with _emptied(shared_server) as server:
        yield server


@pytest.fixture(scope="module")
def module_graph(shared_server):
    """The same for a whole module, whose tests then must not ask for `graph`."""
    with _emptied(shared_server) as server:
        yield server
