name: eevee
description: Physically based shading with shadows, bounced light and reflections
library: eevee.so
abi: 2
