"""Scatters models on a floor, and writes pictures with COCO annotations: dataset.py FOLDER COUNT SEED MODEL..."""
import sys
import time
from pathlib import Path

import numpy as np

import gesso

folder, count, seed, models = Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]), sys.argv[4:]
random = np.random.default_rng(seed)
settings = {"render": {"size": [640, 480], "annotations": "asset"}, "camera.focal_length": 35, "lights.scale": 0,
            "lights.add.sun": {"type": "directional", "size": 5}, "color.view": "agx"}

with gesso.Renderer(None, settings) as renderer, gesso.CocoWriter(folder / "annotations.json") as coco:
    fits = {}
    for model in models:
        renderer.load(model)
        low, high = (np.array(corner) for corner in renderer.info()["bounds"].values())
        foot, scale = np.array([(low[0] + high[0]) / 2, low[1], (low[2] + high[2]) / 2]), 1 / (high - low).max()
        fits[model] = np.diag([scale, scale, scale, 1])  # It is then a metre across, and stands on the origin.
        fits[model][:3, 3] = -scale * foot
    renderer.load(None)
    renderer.add_mesh("floor", [[-20, 0, -20], [-20, 0, 20], [20, 0, 20], [20, 0, -20]], [[0, 1, 2], [0, 2, 3]])
    parts = {renderer.add(model): model for model in models * 2}
    categories = {name: Path(model).stem for name, model in parts.items()}

    start = time.perf_counter()
    for number in range(count):
        for (name, model), cell in zip(parts.items(), random.permutation(len(parts))):
            turn, around = random.uniform(0, 2 * np.pi), 2.4 * cell  # Places on a sunflower's spiral stay apart.
            x, z = 0.7 * np.sqrt(cell + 0.5) * np.array([np.cos(around), np.sin(around)])
            cos, sin = np.cos(turn), np.sin(turn)
            pose = np.array([[cos, 0, sin, x], [0, 1, 0, 0], [-sin, 0, cos, z], [0, 0, 0, 1]])
            renderer.place(name, pose @ fits[model])
        renderer.set("materials.floor", {"base_color": random.uniform(0.1, 0.6, 3), "roughness": random.random()})
        renderer.set("lights.add.sun", {"direction": random.uniform([-1, -2, -1], [1, -0.7, 1]),
                                        "intensity": random.uniform(1, 4), "temperature": random.uniform(4000, 8000)})
        renderer.set("world.color", random.uniform(0.3, 0.7, 3))
        angle = random.uniform(0, 2 * np.pi)
        renderer.look_at([5 * np.sin(angle), random.uniform(1, 3), 5 * np.cos(angle)], [0, 0.3, 0])
        coco.add(renderer.render(), f"{number:06}.png", categories)
    print(f"{(time.perf_counter() - start) / count:.3f} s for each picture")
