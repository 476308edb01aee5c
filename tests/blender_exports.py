"""Has Blender export one scene as glTF and FBX: a texture, a turn, a skin, a morph and a camera."""
import os

import bpy
import numpy

numpy.bool = bool  # Blender 3.4's glTF exporter predates NumPy 1.24.


def animate(owner, path, last):
    owner.keyframe_insert(path, frame=0)
    setattr(owner, path, last)
    owner.keyframe_insert(path, frame=24)


def paint(target):
    material = bpy.data.materials.new(target.name)
    material.use_nodes = True
    target.data.materials.append(material)
    return material.node_tree


bpy.ops.wm.read_factory_settings(use_empty=True)
scene = bpy.context.scene
scene.render.resolution_x, scene.render.resolution_y = 640, 360
scene.frame_start, scene.frame_end = 0, 24

bpy.ops.mesh.primitive_monkey_add(location=(1, 0, 1))
nodes = paint(bpy.context.object)
grid = bpy.data.images.new("grid", 64, 64)
grid.generated_type, grid.file_format, grid.filepath_raw = "COLOR_GRID", "PNG", "grid.png"
grid.save()
texture = nodes.nodes.new("ShaderNodeTexImage")
texture.image = bpy.data.images.load(os.path.abspath("grid.png"))
nodes.links.new(texture.outputs[0], nodes.nodes["Principled BSDF"].inputs[0])
animate(bpy.context.object, "rotation_euler", (0, 0, 1.5))

bpy.ops.mesh.primitive_cylinder_add(location=(0, 0, 1), radius=0.3)
limb = bpy.context.object
paint(limb)
bpy.ops.object.armature_add()
rig = limb.parent = limb.modifiers.new("skin", "ARMATURE").object = bpy.context.object
limb.vertex_groups.new(name="Bone").add(range(len(limb.data.vertices)), 1, "REPLACE")
rig.pose.bones[0].rotation_mode = "XYZ"
animate(rig.pose.bones[0], "rotation_euler", (0, 0, 0.6))

bpy.ops.mesh.primitive_cube_add(size=0.6, location=(-1, -1, 0.3))
paint(bpy.context.object)
bpy.context.object.shape_key_add()
tall = bpy.context.object.shape_key_add(name="tall")
for vertex in tall.data:
    vertex.co.z *= 2
animate(tall, "value", 1)

bpy.ops.object.camera_add(location=(2, -8, 3), rotation=(1.3, 0.1, 0.25))
scene.frame_set(0)
bpy.ops.export_scene.gltf(filepath="a.glb", export_cameras=True, export_nla_strips=False)
common = dict(bake_anim_use_nla_strips=False, bake_anim_use_all_actions=False, path_mode="COPY", embed_textures=True)
bpy.ops.export_scene.fbx(filepath="./y_up.fbx", **common)
bpy.ops.export_scene.fbx(filepath="./z_up.fbx", axis_up="Z", axis_forward="Y",
                         apply_scale_options="FBX_SCALE_ALL", **common)
os.remove("grid.png")
