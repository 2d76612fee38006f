import pytest
from playwright.sync_api import expect

from pipeline.store.indexing import index_store
from tests.server.process import running
from tests.store.shop import whole_shop

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    index_store(folder / "store", str(whole_shop(folder / "tables")))
    return folder / "store"


@pytest.fixture(scope="module")
def server(store):
    with running(store, store.parent, "--max-queue", "4") as server:
        yield server


@pytest.fixture
def page(browser):
    """On a small phone."""
    with browser.new_context(viewport={"width": 320, "height": 600}, has_touch=True) as context:
        page, errors = context.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        yield page
    assert not errors
