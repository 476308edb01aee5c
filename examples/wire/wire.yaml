name: wire
description: Triangles with their edges, from a geometry shader
library: wire.so
abi: 2
