# Opens with the panel. S saves what the window shows as a profile:
# gesso view ../still_life.glb -p lookdev.yaml
viewport: {panel: true}
ground: {show: true}
world: {studio: true}
lights:
  add:
    rim: {type: rect, position: [-1, 1.2, -1.5], target: [0, 0, 0], dimensions: [1, 1], intensity: 6}
