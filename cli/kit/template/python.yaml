name: "@NAME@"
description: One light, and a tint
library: python.so
abi: 2
options: {module: @NAME@.py}
