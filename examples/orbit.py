"""Circles a scene, as for training data, and fetches colour, depth and object mattes: orbit.py SCENE [FRAMES]."""
import sys
import time

import gesso

frames = int(sys.argv[2]) if len(sys.argv) > 2 else 24
settings = {"render.size": [1280, 720], "render.passes": ["depth", "crypto_object"]}

with gesso.Renderer(sys.argv[1], settings, engine="workbench") as renderer:
    names = list(renderer.render().ids())
    start = time.perf_counter()
    for frame in range(frames):
        renderer.set("camera.azimuth", 360 * frame / frames)
        picture = renderer.render()
        color, depth, mattes = picture.color, picture["depth"], [picture.matte(name) for name in names]
    print(f"{(time.perf_counter() - start) / frames:.3f} s for each frame")
    for name, matte in zip(names, mattes):
        print(f"{name} covers {matte.mean():.1%}")
