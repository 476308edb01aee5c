name: toon
description: Flat bands of light, with outlines
library: toon.so
abi: 2
