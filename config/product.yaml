# A shop's picture: the object in the studio, on pure white, with a soft contact shadow.
render:
  size: [1600, 1600]
  samples: 32
  transparent: true
camera:
  margin: 0.14
world:
  studio: true
  strength: 0.85
lights:
  scale: 0
  add:
    # In place of the file's lights and the studio's key. It is high and wide, so the shadow stays under the object.
    overhead: {type: directional, direction: [0, -0.9, -0.4], size: 60, intensity: 2}
ground:
  show: true
color:
  view: pbr_neutral
output:
  backdrop: "#ffffff"
