import pytest

from adapters.stores import make_store
from tests.postgres import postgres, postgres_url  # noqa: F401


@pytest.fixture(params=["sqlite", "postgres"])
def database(request):
    return "bots.db" if request.param == "sqlite" else request.getfixturevalue("postgres_url")


@pytest.fixture
async def store(database):
    async with make_store(database) as store:
        await store.serve(lambda _: None)
        yield store
