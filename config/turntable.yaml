# Once around the objects in frames 1 to 96.
render:
  size: [1080, 1080]
camera:
  automatic: true
  turntable: 96
