name: tracer
description: A path tracer, for the converged picture of what Eevee shows
library: tracer.so
abi: 2
