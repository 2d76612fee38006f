import pytest

from pipeline.store.indexing import index_store
from tests.server.process import running
from tests.store.shop import whole_shop


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    index_store(folder / "store", str(whole_shop(folder / "tables")))
    return folder / "store"


@pytest.fixture(scope="module")
def server(store):
    with running(store, store.parent, "--max-queue", "4") as server:
        yield server
