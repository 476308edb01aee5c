# A quick look.
render:
  size: [960, 540]
  samples: 8
