name: fog
description: Height fog and light shafts, over any engine
library: fog.so
abi: 2
