name: tracer
description: An unbiased path tracer, for the converged picture of what Eevee shows
library: tracer.so
abi: 2
