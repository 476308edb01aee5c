name: anime
description: Cel shading with cast shadows, a rim and an inked outline
library: anime.so
abi: 2
