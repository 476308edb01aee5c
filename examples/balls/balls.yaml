name: balls
description: A ball in place of each object, by casting rays
library: balls.so
abi: 2
