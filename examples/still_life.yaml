# gesso render examples/still_life.glb -p examples/still_life.yaml -o still_life.png
# Try it with -e clay too.
render:
  size: [1280, 720]
  samples: 32
camera:
  azimuth: 10
  elevation: 20

graphs:
  marble:
    clouds: {type: noise, scale: 3, octaves: 6, roughness: 0.6}
    veins: {type: ramp, factor: clouds, stops: [[0.35, "#b8b4ac"], [0.5, "#9a9894"], [0.56, "#c4c0b8"]]}
    surface: {type: principled, base_color: veins, roughness: 0.2}
  celadon:
    surface: {type: principled, base_color: "#4f9a94", roughness: 0.5, clearcoat: 1, clearcoat_roughness: 0.04}
  terracotta:
    surface: {type: principled, base_color: "#b4643c", roughness: 0.85}
  glass:
    surface: {type: principled, base_color: "#e0f0ff", roughness: 0.05, transmission: 1, thickness: 0.06}
  brass:
    surface: {type: principled, base_color: "#f0c878", metallic: 1, roughness: 0.25}
  peel:
    pores: {type: voronoi, scale: 180}
    dimpled: {type: bump, height: pores, distance: 0.0004}
    surface: {type: principled, base_color: "#f08010", roughness: 0.4, normal: dimpled}

materials:
  stone: {graph: marble}
  glaze: {graph: celadon, engines: {clay: {matcap: porcelain}}}
  earth: {graph: terracotta, engines: {clay: {matcap: terracotta}}}
  wood: {graph: glass, engines: {clay: {matcap: jade}}}
  metal: {graph: brass, engines: {clay: {matcap: bronze}}}
  skin: {graph: peel, engines: {clay: {matcap: wax}}}
