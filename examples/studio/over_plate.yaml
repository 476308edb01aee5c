# Lays a transparent render, with its catcher's shadow, over a plate. A flat colour fills what the plate leaves bare.
# gesso comp over_plate.yaml -f 1001-1048 -o comp.mov
nodes:
  plate: {type: read, file: "plate/####.exr"}
  render: {type: read, file: "exr/####.exr"}
  grey: {type: constant, color: [0.18, 0.18, 0.18]}
  back: {type: over, back: grey, front: plate}
  comp: {type: over, back: back, front: render}
  out: {type: write, input: comp}
