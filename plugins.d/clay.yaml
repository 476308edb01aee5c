name: clay
description: Matcap shading with ambient occlusion and depth of field, to judge form
library: clay.so
abi: 2
