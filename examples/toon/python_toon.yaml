name: python_toon
description: The toon engine, in Python
library: python.so
abi: 1
options: {module: toon.py}
