name: python_toon
description: The toon engine, in Python
library: python.so
abi: 2
options: {module: toon.py}
