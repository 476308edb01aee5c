"""The manual's examples run as they are printed."""
import re
from pathlib import Path

import pytest

import gesso

SOURCE = Path(__file__).parents[2]


def examples(page, language):
    return re.findall(f"```{language}\n(.*?)```", (SOURCE / "docs" / page).read_text(), re.DOTALL)


@pytest.mark.parametrize("page", ["assembly.md", "python.md"])
def test_each_example_runs_alone(page, monkeypatch):
    monkeypatch.chdir(SOURCE)
    for example in examples(page, "python"):
        exec(example, {"__name__": "example"})


def test_the_poster_engine_draws_in_steps(tmp_path, monkeypatch, cards, settings):
    (tmp_path / "poster.py").write_text(examples("python.md", "python")[-1])
    for name, code in zip(["lit.glsl", "poster.glsl"], examples("python.md", "glsl"), strict=True):
        (tmp_path / name).write_text(code)
    (tmp_path / "poster.yaml").write_text("name: poster\nlibrary: python.so\nabi: 2\noptions: {module: poster.py}\n")
    monkeypatch.setenv("GESSO_PLUGIN_PATH", str(tmp_path))
    with gesso.Renderer(cards, settings, engine="poster") as renderer:
        steps = renderer.render().color[32, 48, :3] * 4
    assert steps.min() > 0
    assert steps == pytest.approx(steps.round())
