name: splats
description: 3D Gaussian splats from PLY files, among meshes that Eevee draws
library: splats.so
abi: 2
