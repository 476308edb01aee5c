# A push in, as EXRs, a ProRes with a burn-in and a time code, and a thumbnail, from one render:
# SHOT=sh020 gesso render ../still_life.glb -p dailies.yaml -f 1001-1048 -o 'exr/####.exr' -o sh020.mov -o sh020.jpg
extends: [show.yaml]
camera:
  target: [0, 0.12, 0]
  keys:
    1001: {position: [0.9, 0.7, 1.8], focal_length: 35}
    1048: {position: [0.2, 0.4, 1.4], focal_length: 50}
overlays: [info]
overlay: {text: "{show} {shot}  {lens}"}
outputs:
  "*.exr": {output: {overlays: false}}
  "*.jpg": {output: {overlays: false, frame: middle, size: [480, 0]}}
