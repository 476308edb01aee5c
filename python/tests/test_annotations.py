"""What a picture knows for a data set."""
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import gesso

EXAMPLES = Path(__file__).parents[2] / "examples"
SQUARE = np.array([[-.5, -.5, 0], [.5, -.5, 0], [.5, .5, 0], [-.5, .5, 0]]), [[0, 1, 2], [0, 2, 3]]


def moved(x, z, turn=0):
    return [[np.cos(turn), -np.sin(turn), 0, x], [np.sin(turn), np.cos(turn), 0, 0], [0, 0, 1, z], [0, 0, 0, 1]]


@pytest.fixture(params=["workbench", "tracer"])
def picture(request, settings):
    """A unit is 32 pixels. "front" hides a quarter of "back" and all of "hidden". Half of "edge" is outside."""
    with gesso.Renderer(None, settings | {"render.annotations": "asset"}, engine=request.param) as renderer:
        for name, x, z in ("back", 0, 0), ("front", -0.75, 1), ("edge", 2, 0):
            renderer.add_mesh(name, *SQUARE, moved(x, z))
        renderer.add_mesh("hidden", SQUARE[0] * [0.4, 0.2, 1], SQUARE[1], moved(-0.75, 0, 0.5))
        drawn = renderer.render()
        assert np.abs(renderer.display().astype(int) - drawn.display()).max() <= 1
        return drawn


def test_each_asset_has_its_boxes_and_its_visible_fraction(picture):
    found = picture.annotations
    assert [found[name].visible_fraction for name in ("front", "back", "edge", "hidden")] == pytest.approx(
        [1, 0.75, 0.5, 0], abs=0.02)
    assert (found["back"].box, found["hidden"].box) == ((56, 16, 24, 32), None)
    assert picture.mask("back").sum() == pytest.approx(24 * 32, abs=4)
    assert found["hidden"].size == pytest.approx([0.4, 0.2, 0], abs=1e-6)
    assert found["hidden"].rotation == pytest.approx(np.array(moved(0, 0, 0.5))[:3, :3])
    assert found["front"].corners.max(axis=0) == pytest.approx([-0.25, 0.5, 1])


def test_the_intrinsics_and_the_extrinsics_project_a_point_to_its_pixel():
    keys = {"render": {"size": [120, 80], "transparent": True}, "camera.focal_length": 36}
    with gesso.Renderer(None, keys, engine="clay") as renderer:
        renderer.add_mesh("dot", SQUARE[0] * 0.2 + [0.5, 0.3, 0], SQUARE[1])
        renderer.look_at([1, 1, 4], [0, 0, 0])
        picture = renderer.render()
    assert picture.intrinsics[1, 1] == pytest.approx(80 * 36 / 24)
    assert picture.pose[:3, 3] == pytest.approx([1, 1, 4])
    assert picture.pose[:3, 2] == pytest.approx(np.array([1, 1, 4]) / 18 ** 0.5)
    x, y, w = picture.intrinsics @ (picture.extrinsics @ [0.5, 0.3, 0, 1])[:3]
    alpha = picture.color[:, :, 3]
    assert (np.indices(alpha.shape) * alpha).sum(axis=(1, 2)) / alpha.sum() == pytest.approx([y / w, x / w], abs=0.1)


def test_a_picture_saves_and_shows_itself_but_replaces_no_source(cards, settings, tmp_path):
    with gesso.Renderer(cards, settings | {"output.metadata.shot": "sh020"}) as renderer:
        picture = renderer.render()
    picture.save(tmp_path / "new/a.exr")
    assert b"sh020" in (tmp_path / "new/a.exr").read_bytes()
    assert picture._repr_png_().startswith(b"\x89PNG")
    (tmp_path / "link.png").symlink_to(cards)
    with pytest.raises(gesso.Error, match="would replace"):
        picture.save(tmp_path / "link.png")


def test_coco_s_run_lengths_spell_the_mask(picture, tmp_path):
    with gesso.CocoWriter(tmp_path / "all.json") as coco:
        coco.add(picture, "a.png", {"back": "card", "hidden": "card"})
    [back] = json.loads((tmp_path / "all.json").read_text())["annotations"]
    counts = back["segmentation"]["counts"]
    assert (np.repeat(np.arange(len(counts)) % 2, counts).reshape(128, 64).T == picture.mask("back")).all()


def test_the_example_makes_the_same_data_set_from_the_same_seed(tmp_path):
    for name in "ab":
        subprocess.run([sys.executable, "-B", EXAMPLES / "studio/dataset.py", tmp_path / name, "2", "7",
                        EXAMPLES / "still_life.glb"], check=True)
    assert len(json.loads((tmp_path / "a/annotations.json").read_text())["annotations"]) == 4
    for name in "annotations.json", "000001.png":
        assert (tmp_path / "a" / name).read_bytes() == (tmp_path / "b" / name).read_bytes()
