"""The constants of the public headers, which say what each means. A zero is `NONE`."""
import enum

from .._abi import constants


class Type(enum.IntEnum):
    FLOAT = constants.GESSO_FLOAT
    VEC2 = constants.GESSO_VEC2
    VEC3 = constants.GESSO_VEC3
    VEC4 = constants.GESSO_VEC4
    INT = constants.GESSO_INT
    BOOL = constants.GESSO_BOOL
    COLOR = constants.GESSO_COLOR
    CHOICE = constants.GESSO_CHOICE
    IMAGE = constants.GESSO_IMAGE
    MAT4 = constants.GESSO_MAT4
    IMAGE_ARRAY = constants.GESSO_IMAGE_ARRAY
    IMAGE_CUBE = constants.GESSO_IMAGE_CUBE
    IMAGE_VOLUME = constants.GESSO_IMAGE_VOLUME
    IMAGE_UINT = constants.GESSO_IMAGE_UINT
    STORAGE = constants.GESSO_STORAGE
    BUFFER = constants.GESSO_BUFFER
    TEXT = constants.GESSO_TEXT
    FILE = constants.GESSO_FILE
    RAMP = constants.GESSO_RAMP


class Format(enum.IntEnum):
    RGBA16F = constants.GESSO_RGBA16F
    RG16F = constants.GESSO_RG16F
    R16F = constants.GESSO_R16F
    RGBA32F = constants.GESSO_RGBA32F
    RG32F = constants.GESSO_RG32F
    R32F = constants.GESSO_R32F
    RGBA8 = constants.GESSO_RGBA8
    R8 = constants.GESSO_R8
    RGBA32UI = constants.GESSO_RGBA32UI
    RG32UI = constants.GESSO_RG32UI
    R32UI = constants.GESSO_R32UI
    DEPTH = constants.GESSO_DEPTH


class Kind(enum.IntEnum):
    SURFACE = constants.GESSO_SHADER_SURFACE
    FULLSCREEN = constants.GESSO_SHADER_FULLSCREEN
    MESH = constants.GESSO_SHADER_MESH
    COMPUTE = constants.GESSO_SHADER_COMPUTE
    PROCEDURAL = constants.GESSO_SHADER_PROCEDURAL


class Role(enum.IntEnum):
    COLOR = constants.GESSO_ROLE_COLOR
    DATA = constants.GESSO_ROLE_DATA


class Scope(enum.IntFlag):
    LAYER = constants.GESSO_SCOPE_LAYER
    MATERIAL = constants.GESSO_SCOPE_MATERIAL
    OBJECT = constants.GESSO_SCOPE_OBJECT
    ANY = constants.GESSO_SCOPE_ANY
    NONE = 0


class Use(enum.IntFlag):
    CONSTANT = constants.GESSO_CONSTANT
    NEAREST = constants.GESSO_NEAREST
    REPEAT = constants.GESSO_REPEAT
    FLAT = constants.GESSO_FLAT
    NONE = 0


class Flag(enum.IntFlag):
    UV = constants.GESSO_ENGINE_UV
    VERTEX_COLOR = constants.GESSO_ENGINE_VERTEX_COLOR
    DRAW_EVERY_SAMPLE = constants.GESSO_ENGINE_DRAW_EVERY_SAMPLE
    CUT_OUTS = constants.GESSO_ENGINE_CUT_OUTS
    BLENDING = constants.GESSO_ENGINE_BLENDING
    MATERIALS = constants.GESSO_ENGINE_MATERIALS
    BASE_COLOR = constants.GESSO_ENGINE_BASE_COLOR
    SCENE = constants.GESSO_ENGINE_SCENE
    LIGHTS = constants.GESSO_ENGINE_LIGHTS
    VERTEX_NUMBERS = constants.GESSO_ENGINE_VERTEX_NUMBERS
    CLEAR_BASE = constants.GESSO_ENGINE_CLEAR_BASE
    NONE = 0


class Need(enum.IntFlag):
    FLOAT_FILTERING = constants.GESSO_NEEDS_FLOAT_FILTERING
    DEPTH_FILTERING = constants.GESSO_NEEDS_DEPTH_FILTERING
    FLOAT_BLENDING = constants.GESSO_NEEDS_FLOAT_BLENDING
    VERTEX_BUFFERS = constants.GESSO_NEEDS_VERTEX_BUFFERS
    DOUBLES = constants.GESSO_NEEDS_DOUBLES
    NONE = 0


class Understands(enum.IntFlag):
    RECT_LIGHTS = constants.GESSO_RECT_LIGHTS
    DISK_LIGHTS = constants.GESSO_DISK_LIGHTS
    RAY_VISIBILITY = constants.GESSO_RAY_VISIBILITY
    LIGHT_LINKS = constants.GESSO_LIGHT_LINKS
    CATCHERS = constants.GESSO_CATCHERS
    MOTION_BLUR = constants.GESSO_MOTION_BLUR
    LINES_AND_POINTS = constants.GESSO_LINES_AND_POINTS
    NONE = 0


class LightKind(enum.IntEnum):
    DIRECTIONAL = constants.GESSO_DIRECTIONAL
    POINT = constants.GESSO_POINT
    SPOT = constants.GESSO_SPOT
    RECT = constants.GESSO_RECT
    DISK = constants.GESSO_DISK


class Feature(enum.IntFlag):
    UNLIT = constants.GESSO_MATERIAL_UNLIT
    CLEARCOAT = constants.GESSO_MATERIAL_CLEARCOAT
    SHEEN = constants.GESSO_MATERIAL_SHEEN
    TRANSMISSION = constants.GESSO_MATERIAL_TRANSMISSION
    NONE = 0


class State(enum.IntFlag):
    DEPTH_TEST = constants.GESSO_DEPTH_TEST
    DEPTH_WRITE = constants.GESSO_DEPTH_WRITE
    BLEND_OVER = constants.GESSO_BLEND_OVER
    BLEND_ADD = constants.GESSO_BLEND_ADD
    BLEND_MULTIPLY = constants.GESSO_BLEND_MULTIPLY
    ONLY_SURFACES = constants.GESSO_ONLY_SURFACES
    CULL_FRONT = constants.GESSO_CULL_FRONT
    CULL_NONE = constants.GESSO_CULL_NONE
    NONE = 0


class Background(enum.IntFlag):
    GRADIENT = constants.GESSO_BACKGROUND_GRADIENT
    WHOLE = constants.GESSO_BACKGROUND_WHOLE
    NONE = 0
