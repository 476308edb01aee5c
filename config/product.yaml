# A shop's picture: the object in the studio, on pure white, with a soft contact shadow.
render:
  size: [1600, 1600]
  samples: 32
  transparent: true
camera:
  margin: 0.14
ground:
  show: true
color:
  view: pbr_neutral
output:
  backdrop: "#ffffff"
