name: "@NAME@"
description: One light, and a tint
library: python.so
abi: 1
options: {module: @NAME@.py}
