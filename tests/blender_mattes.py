"""Runs in Blender. Renders theirs.exr, and has the Cryptomatte node extract from it and from one of our files.

    blender -b --factory-startup -P blender_mattes.py -- FILE LAYER NAME
"""

import os
import sys

import bpy  # type: ignore[import]

scene = bpy.context.scene
scene.render.resolution_x = scene.render.resolution_y = 64
scene.render.engine = "CYCLES"
scene.cycles.samples = 8
scene.cycles.use_denoising = False


def write(path: str, file_format: str) -> None:
    scene.render.filepath = os.path.abspath(path)
    scene.render.image_settings.file_format = file_format
    scene.render.image_settings.color_depth = "32"
    bpy.ops.render.render(write_still=True)


def extract(path: str, layer: str, name: str, output: str) -> None:
    scene.use_nodes = True
    tree = scene.node_tree
    tree.nodes.clear()
    node = tree.nodes.new("CompositorNodeCryptomatteV2")
    node.source = "IMAGE"
    node.image = bpy.data.images.load(os.path.abspath(path))
    tree.nodes.new("CompositorNodeImage").image = node.image  # Which makes Blender read its layers.
    node.layer_name = layer
    node.matte_id = name
    tree.links.new(node.outputs["Matte"], tree.nodes.new("CompositorNodeComposite").inputs["Image"])
    write(output, "OPEN_EXR")


scene.view_layers[0].use_pass_cryptomatte_object = True
write("theirs.exr", "OPEN_EXR_MULTILAYER")
extract("theirs.exr", "ViewLayer.CryptoObject", "Cube", "from_theirs.exr")
ours, layer, name = sys.argv[sys.argv.index("--") + 1:]
extract(ours, layer, name, "from_ours.exr")
