# gesso render examples/still_life.glb -p examples/still_life.yaml -o still_life.png
render:
  size: [1280, 720]
  samples: 32
camera:
  azimuth: 10
  elevation: 20

layers:
  fruit:
    objects: ["ball.*"]
    engines: {clay: {matcap: wax}}
materials:
  glaze: {engines: {clay: {matcap: porcelain}}}
  earth: {engines: {clay: {matcap: terracotta}}}
  metal: {engines: {clay: {matcap: bronze}}}
objects:
  pawn: {engines: {clay: {matcap: jade}}}
