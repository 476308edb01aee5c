# For judging animation: textures, a floor with shadows, and the frame's number.
engine: workbench
render:
  size: [1280, 720]
  samples: 8
engines:
  workbench: {color_by: texture, floor: solid}
overlays: [info]
