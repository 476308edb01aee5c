# For compositing: write it to an EXR.
render:
  samples: 64
  transparent: true
  passes: [depth]
