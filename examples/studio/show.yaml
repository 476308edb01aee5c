# What all shots of a show have in common. Other profiles lie over it:
# SHOT=sh020 gesso render shot.glb -p show.yaml -p preview -o 'out/####.exr'
render: {size: [1920, 804], fps: 24, first_frame: 1001}
color: {view: agx}
output:
  metadata: {show: fox, shot: !env SHOT}
  exr_space: aces2065-1
