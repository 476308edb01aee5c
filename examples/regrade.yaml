# Turns the fruit of the still life green, through its matte. In this folder:
#
#   gesso render still_life.glb -p still_life.yaml -s 'render.passes=[crypto_material]' -o still_life.exr
#   gesso comp regrade.yaml -o regraded.png
nodes:
  render: {type: read, file: still_life.exr}
  fruit: {type: cryptomatte, input: render, layer: CryptoMaterial, names: skin, relative: true}
  unripe: {type: grade, input: render, mask: fruit, saturation: 0.2, gain: [0.7, 1.5, 0.2]}
  out: {type: write, input: unripe}
