#!/usr/bin/python3
"""Writes still_life.glb beside this file: a vase, a bowl of balls, a pawn and a knot on a plinth."""

import json
import math
import struct
from pathlib import Path
from typing import Any, Callable, Sequence

Vector = tuple[float, float, float]
Surface = Callable[[float, float], Vector]


def minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


def unit_cross(a: Vector, b: Vector) -> Vector:
    x, y, z = a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]
    length = math.hypot(x, y, z)
    return x / length, y / length, z / length


def lathe(outline: Sequence[tuple[float, float]], flutes: int = 0) -> Surface:
    """Turns a quadratic B-spline through (radius, height) points about the y axis."""
    points = [outline[0], *outline, outline[-1]]

    def surface(u: float, v: float) -> Vector:
        index = min(int(v * len(outline)), len(outline) - 1)
        t = v * len(outline) - index
        weights = (1 - t) ** 2 / 2, 0.5 + t - t * t, t * t / 2
        radius, height = (sum(w * p[axis] for w, p in zip(weights, points[index:])) for axis in (0, 1))
        if flutes:
            radius *= 1 + 0.045 * math.cos(flutes * (math.tau * u + 2 * v)) * max(1 - (4 * v - 1.5) ** 2, 0) ** 2
        return radius * math.sin(math.tau * u), height, radius * math.cos(math.tau * u)
    return surface


def ball(u: float, v: float) -> Vector:
    ring = math.sin(math.pi * v)
    return ring * math.sin(math.tau * u), -math.cos(math.pi * v), ring * math.cos(math.tau * u)


def knot(u: float, v: float) -> Vector:
    def spine(t: float) -> Vector:
        radius = 0.13 + 0.06 * math.cos(3 * t)
        return radius * math.sin(2 * t), 0.06 * math.sin(3 * t), radius * math.cos(2 * t)

    centre = spine(math.tau * u)
    along = minus(spine(math.tau * u + 1e-5), centre)
    out = unit_cross(along, (0, 1, 0))
    up = unit_cross(out, along)
    x, y, z = (c + 0.038 * (o * math.cos(math.tau * v) + w * math.sin(math.tau * v))
               for c, o, w in zip(centre, out, up))
    return x, y, z


class Scene:
    def __init__(self) -> None:
        self.items: dict[str, list[dict[str, Any]]] = {}
        self.blob = bytearray()

    def add(self, kind: str, **fields: Any) -> int:
        self.items.setdefault(kind, []).append(fields)
        return len(self.items[kind]) - 1

    def accessor(self, code: str, rows: Sequence[Sequence[float]]) -> int:
        data = b"".join(struct.pack(f"<{len(row)}{code}", *row) for row in rows)
        view = self.add("bufferViews", buffer=0, byteOffset=len(self.blob), byteLength=len(data))
        self.blob += data + bytes(-len(data) % 4)
        columns = list(zip(*struct.iter_unpack(f"<{len(rows[0])}{code}", data)))
        return self.add("accessors", bufferView=view, count=len(rows), componentType={"f": 5126, "H": 5123}[code],
                        type="VEC3" if code == "f" else "SCALAR", min=list(map(min, columns)),
                        max=list(map(max, columns)))

    def mesh(self, material: str, surface: Surface, across: int, along: int) -> int:
        def normal(u: float, v: float) -> Vector:
            v = min(max(v, 1e-3), 1 - 1e-3)
            return unit_cross(minus(surface(u + 1e-5, v), surface(u, v)), minus(surface(u, v + 1e-5), surface(u, v)))

        grid = [(i / across, j / along) for j in range(along + 1) for i in range(across)]
        steps = (0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)
        indices = [[(j + dj) * across + (i + di) % across]
                   for j in range(along) for i in range(across) for di, dj in steps]
        attributes = {"POSITION": self.accessor("f", [surface(*at) for at in grid]),
                      "NORMAL": self.accessor("f", [normal(*at) for at in grid])}
        return self.add("meshes", primitives=[{"attributes": attributes, "indices": self.accessor("H", indices),
                                               "material": self.add("materials", name=material)}])

    def save(self, path: Path) -> None:
        self.add("scenes", nodes=list(range(len(self.items["nodes"]))))
        self.add("buffers", byteLength=len(self.blob))
        text = json.dumps({"asset": {"version": "2.0"}, **self.items}).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(self.blob), b"BIN\0")
        path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks) + len(self.blob)) + chunks + self.blob)


def main() -> None:
    plinth = [(0, -0.07), (0.68, -0.07), (0.7, -0.07), (0.7, -0.05), (0.7, -0.02), (0.7, 0), (0.68, 0), (0, 0)]
    vase = [(0, 0), (0.1, 0), (0.1, 0.02), (0.07, 0.04), (0.14, 0.16), (0.2, 0.32), (0.15, 0.45), (0.05, 0.5),
            (0.05, 0.6), (0.1, 0.65), (0.09, 0.665), (0.04, 0.61), (0.035, 0.5), (0, 0.48)]
    bowl = [(0, 0), (0.1, 0), (0.09, 0.02), (0.19, 0.05), (0.23, 0.13), (0.21, 0.13), (0.17, 0.06), (0.08, 0.03),
            (0, 0.03)]
    pawn = [(0, 0), (0.09, 0), (0.09, 0.03), (0.07, 0.035), (0.075, 0.06), (0.035, 0.08), (0.025, 0.18), (0.07, 0.185),
            (0.06, 0.2), (0.015, 0.2), (0.055, 0.23), (0.055, 0.27), (0.025, 0.295), (0, 0.295)]
    scene = Scene()
    scene.add("nodes", name="plinth", mesh=scene.mesh("stone", lathe(plinth), 96, 24))
    scene.add("nodes", name="vase", mesh=scene.mesh("glaze", lathe(vase, 12), 96, 70), translation=[-0.2, 0, -0.2])
    scene.add("nodes", name="bowl", mesh=scene.mesh("earth", lathe(bowl), 64, 36), translation=[0.33, 0, -0.2])
    scene.add("nodes", name="pawn", mesh=scene.mesh("wood", lathe(pawn), 32, 70), translation=[0.3, 0, 0.3])
    scene.add("nodes", name="knot", mesh=scene.mesh("metal", knot, 160, 16), translation=[-0.2, 0.098, 0.3])
    fruit = scene.mesh("skin", ball, 32, 16)
    for number, place in enumerate([(0.25, 0.11, -0.2), (0.37, 0.11, -0.13), (0.37, 0.11, -0.27), (0.33, 0.22, -0.2)]):
        scene.add("nodes", name=f"ball.{number + 1}", mesh=fruit, translation=place, scale=[0.07] * 3)
    scene.save(Path(__file__).with_name("still_life.glb"))


if __name__ == "__main__":
    main()
