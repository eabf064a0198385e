import gc
import os
import subprocess
from pathlib import Path

import pytest

from bots.server.eventloop import collect_garbage_rarely
from tests.postgres import postgres, postgres_url  # noqa: F401

pytest.register_assert_rewrite("tests.end_to_end.platforms", "tests.end_to_end.sites")

OURS = ("BOTS_", "TELEGRAM_", "SLACK_", "GEMINI_", "GOOGLE_", "OPENAI_")

# A developer's own tokens must never reach a test, or it could call a live service.
for name in list(os.environ):
    if name.startswith(OURS) and not name.startswith("BOTS_TEST_"):
        del os.environ[name]

collect_garbage_rarely()


def pytest_collection_finish():
    gc.freeze()  # or every full collection would walk all the libraries and tests


@pytest.fixture(scope="session", autouse=True)
def no_public_authority(tmp_path_factory):
    """Trust one made-up certificate. Each new client would otherwise parse all the system's."""
    folder = tmp_path_factory.mktemp("authority")
    flags = "-x509 -newkey ed25519 -nodes -subj /CN=nobody -keyout key.pem -out cert.pem"
    subprocess.run(["openssl", "req", *flags.split()], cwd=folder, check=True, capture_output=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SSL_CERT_FILE", str(folder / "cert.pem"))
        yield


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """Run in an empty folder, and undo whatever a `.env` there adds to the environment."""
    monkeypatch.chdir(tmp_path)
    before = dict(os.environ)
    yield
    for name in [name for name in os.environ if name.startswith(OURS) and name not in before]:
        del os.environ[name]


@pytest.fixture(params=["sqlite", "postgres"])
def database(request):
    return "bots.db" if request.param == "sqlite" else request.getfixturevalue("postgres_url")


@pytest.fixture(scope="session")
def samples():
    """Third-party payloads that the fakes and adapters are checked against."""
    folder = os.environ.get("BOTS_TEST_SAMPLES")
    if not folder:
        pytest.skip("BOTS_TEST_SAMPLES does not name a folder of third-party payloads")
    return Path(folder)
