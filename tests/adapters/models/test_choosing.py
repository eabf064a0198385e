import subprocess
import sys

import pytest

from adapters.models import open_model
from core.errors import ConfigError

VERTEX = {"GOOGLE_GENAI_USE_ENTERPRISE": "true"}


@pytest.mark.parametrize(
    ("spec", "env", "name"),
    [
        (None, {}, "form"),
        (None, {"GEMINI_API_KEY": "", "GOOGLE_CLOUD_PROJECT": "p"}, "form"),
        (None, {"GOOGLE_API_KEY": "k"}, "gemini:gemini-4-hydrogen"),
        (None, VERTEX | {"GOOGLE_CLOUD_PROJECT": "p"}, "gemini:gemini-4-hydrogen"),
        ("form", {"GEMINI_API_KEY": "k"}, "form"),
        ("openai:llama3:8b", {"OPENAI_API_KEY": "k"}, "openai:llama3:8b"),
    ],
)
def test_the_setting_and_the_environment_choose(monkeypatch, spec, env, name):
    for variable, value in env.items():
        monkeypatch.setenv(variable, value)
    assert open_model(spec, task_output="json", fallback="form").name == name


@pytest.mark.parametrize(
    ("spec", "env", "fix"),
    [
        ("other:x", {}, "Use gemini:NAME, openai:NAME or form"),
        ("gemini:", {}, "Use gemini:NAME"),
        ("gemini-4-neon", {}, "Did you mean gemini:gemini-4-neon"),
        ("gemini:x", {}, "GEMINI_API_KEY is not set"),
        ("gemini:x", VERTEX, "GOOGLE_CLOUD_PROJECT is not set"),
        ("openai:x", {}, "Set OPENAI_BASE_URL"),
        ("openai:x", {"OPENAI_BASE_URL": "localhost:8000"}, "does not start with http"),
    ],
)
def test_a_mistake_names_its_setting_and_the_fix(monkeypatch, spec, env, fix):
    for variable, value in env.items():
        monkeypatch.setenv(variable, value)
    with pytest.raises(ConfigError, match=f"^BOTS_MODEL is .*{fix}"):
        open_model(spec)
    with pytest.raises(ConfigError, match=f"^BOTS_FALLBACK_MODEL is .*{fix}"):
        open_model("form", fallback=spec)


def test_a_missing_extra_is_explained(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "k")
    monkeypatch.setitem(sys.modules, "openai", None)
    monkeypatch.delitem(sys.modules, "adapters.models.openai_compatible", raising=False)
    with pytest.raises(ConfigError, match=r"BOTS_MODEL.*openai extra"):
        open_model("openai:x")


def test_form_imports_no_sdk():
    code = "import sys, adapters.models as m; m.open_model(None); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "adapters.models.form" in loaded
    assert not {"google.genai", "openai", "aiohttp"} & set(loaded)
