name: "@NAME@"
description: One light, and a tint
library: @NAME@.so
abi: 2
