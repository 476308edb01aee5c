"""Has Blender export a monkey, whose normal map leans one way, with its MikkTSpace tangents and without any."""
import bpy
import numpy

numpy.bool = bool  # Blender 3.4's glTF exporter predates NumPy 1.24.

bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.mesh.primitive_monkey_add()
bpy.ops.object.shade_smooth()
monkey = bpy.context.object
bpy.ops.object.modifier_apply(modifier=monkey.modifiers.new("triangles", "TRIANGULATE").name)

# The left half's texture is mirrored.
for face in monkey.data.polygons:
    if face.center.x < 0:
        for corner in face.loop_indices:
            monkey.data.uv_layers[0].data[corner].uv.x *= -1

image = bpy.data.images.new("lean", 4, 4, is_data=True)
image.pixels = [0.8, 0.3, 0.85, 1] * 16
image.file_format, image.filepath_raw = "PNG", "lean.png"
image.save()

material = bpy.data.materials.new("skin")
material.use_nodes = True
monkey.data.materials.append(material)
nodes, links = material.node_tree.nodes, material.node_tree.links
texture, normal_map = nodes.new("ShaderNodeTexImage"), nodes.new("ShaderNodeNormalMap")
texture.image = image
links.new(texture.outputs["Color"], normal_map.inputs["Color"])
links.new(normal_map.outputs["Normal"], nodes["Principled BSDF"].inputs["Normal"])

bpy.ops.export_scene.gltf(filepath="given.glb", export_tangents=True)
bpy.ops.export_scene.gltf(filepath="none.glb", export_tangents=False)
bpy.ops.export_scene.gltf(filepath="plain.glb", export_materials="NONE")
