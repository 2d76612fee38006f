import pytest

from pageqa import Answerer
from pipeline.store.indexing import index_store
from tests.store.shop import write_tables


@pytest.fixture(scope="module")
def shop(request, tmp_path_factory, published_models):
    """A store of the module's TABLES, and its `Answerer` with the real models."""
    folder = tmp_path_factory.mktemp("shop")
    index_store(folder / "store", str(write_tables(folder / "tables", **request.module.TABLES)))
    return folder / "store", Answerer(folder / "store")
