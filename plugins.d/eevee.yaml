name: eevee
description: Physically based shading with shadows, bounced light and reflections
library: eevee.so
abi: 2
retired: [shadow_detail, grid_size, grid_samples, room_probes, probe, ao_strength, ao_distance, ao_samples, reflection_steps]
