"""Annotations in the format of the COCO data set."""
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ._context import FilePath
from ._picture import Picture


def _run_lengths(mask: NDArray[np.bool_]) -> list[int]:
    """COCO counts down each column in turn, and starts with the pixels outside."""
    pixels = mask.ravel(order="F")
    changes = np.flatnonzero(np.diff(pixels, prepend=False))
    return list(np.diff(changes, prepend=0, append=len(pixels)).tolist())


class CocoWriter:
    """Saves pictures, and writes their annotations to one JSON file when it is closed."""

    def __init__(self, path: FilePath) -> None:
        self._path = Path(path)
        self._images: list[dict[str, Any]] = []
        self._annotations: list[dict[str, Any]] = []
        self._categories: dict[str, int] = {}

    def add(self, picture: Picture, file_name: FilePath, categories: Mapping[str, str] | None = None) -> None:
        """`file_name` is relative to the JSON file. `categories` has the category of each name that is to be
        annotated. Without it, all are, and the category of "chair" and "chair.001" is "chair"."""
        annotations = picture.annotations
        if categories is None:
            categories = {name: name.rpartition(".")[0] if name.rpartition(".")[2].isdigit() and "." in name else name
                          for name in annotations}
        chosen = [(annotations[name], category) for name, category in categories.items()]
        picture.save(self._path.parent / file_name)
        image = {"id": len(self._images) + 1, "file_name": os.fspath(file_name), "height": picture.shape[0],
                 "width": picture.shape[1], "extrinsics": picture.extrinsics.tolist()}
        if "intrinsics" in picture.metadata:
            image["intrinsics"] = picture.intrinsics.tolist()
        self._images.append(image)
        for each, category in chosen:
            category_id = self._categories.setdefault(category, len(self._categories) + 1)
            if each.box is None:
                continue
            mask = picture.mask(each.name)
            self._annotations.append({
                "id": len(self._annotations) + 1, "image_id": image["id"], "category_id": category_id, "iscrowd": 0,
                "bbox": each.box, "area": int(mask.sum()),
                "segmentation": {"size": picture.shape, "counts": _run_lengths(mask)},
                "name": each.name, "visible_fraction": each.visible_fraction, "corners_3d": each.corners.tolist()})

    def close(self) -> None:
        categories = [{"id": number, "name": name} for name, number in self._categories.items()]
        whole = {"info": {}, "licenses": [], "images": self._images, "annotations": self._annotations,
                 "categories": categories}
        self._path.parent.mkdir(parents=True, exist_ok=True)
        draft = self._path.with_name(f".{self._path.name}.{os.getpid()}")
        try:
            draft.write_text(json.dumps(whole))
            draft.replace(self._path)
        finally:
            draft.unlink(missing_ok=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        """A failure before the first picture leaves an earlier file alone."""
        if failure is None or self._images:
            self.close()
