name: workbench
description: Solid shading with sharp shadows, cavity, outlines, x-ray and a floor, for playblasts
library: workbench.so
abi: 2
