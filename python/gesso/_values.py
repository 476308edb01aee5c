"""Python values as a profile writes them."""
import json
import os
from typing import Any

import numpy as np


def _plain(value: object) -> Any:
    if isinstance(value, (np.ndarray, np.generic)):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    raise TypeError(f"a profile can't hold a {type(value).__name__}")


def to_yaml(value: object) -> str:
    """JSON is YAML, but for its escapes of characters beyond 16 bits."""
    return json.dumps(value, default=_plain, ensure_ascii=False)
