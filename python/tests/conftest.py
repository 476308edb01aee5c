import base64
import json
import struct

import pytest


@pytest.fixture
def cards(tmp_path):
    """A unit square called "left" at x = -0.5 with a child, and one called "правая" half as wide and 1 m nearer."""
    corners = struct.pack("<18f", -.5, -.5, 0, .5, -.5, 0, .5, .5, 0, -.5, -.5, 0, .5, .5, 0, -.5, .5, 0)
    path = tmp_path / "two cards.gltf"
    path.write_text(json.dumps({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0, 1]}],
        "nodes": [{"name": "left", "mesh": 0, "translation": [-0.5, 0, 0], "children": [2]},
                  {"name": "правая", "mesh": 0, "translation": [0.5, 0, 1], "scale": [0.5, 1, 1]},
                  {"name": "tag", "translation": [0, 2, 0]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "materials": [{"name": "paper", "pbrMetallicRoughness": {"baseColorFactor": [0.5, 0.25, 0, 1]},
                       "extensions": {"KHR_materials_unlit": {}}}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 6, "type": "VEC3",
                       "min": [-.5, -.5, 0], "max": [.5, .5, 0]}],
        "bufferViews": [{"buffer": 0, "byteLength": 72}],
        "buffers": [{"byteLength": 72, "uri": "data:;base64," + base64.b64encode(corners).decode()}]}))
    return path


@pytest.fixture
def settings():
    """It sees x from -2 to 2 and y from -1 to 1, an area of 8."""
    return {"render": {"size": [128, 64], "samples": 16, "transparent": True,
                       "passes": ["depth", "normal", "crypto_object", "crypto_material"]},
            "camera": {"position": [0, 0, 5], "target": [0, 0, 0], "orthographic": True, "height": 2}}
