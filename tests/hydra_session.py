"""Drives the Hydra delegate as usdview does. OpenUSD's Python runs it for tests/usd.c, under an X server."""

import time

from OpenGL import GL
from pxr import CameraUtil, Gf, Usd, UsdGeom, UsdImagingGL
from PySide6 import QtGui, QtOpenGL

SIZE = 64
application = QtGui.QGuiApplication([])
surface, context = QtGui.QOffscreenSurface(), QtGui.QOpenGLContext()
surface.create()
assert context.create() and context.makeCurrent(surface)
target = QtOpenGL.QOpenGLFramebufferObject(SIZE, SIZE, QtOpenGL.QOpenGLFramebufferObject.Attachment.Depth)

stage = Usd.Stage.CreateInMemory()
box = UsdGeom.Cube.Define(stage, "/box")
box.CreateSizeAttr(0.5)
box.CreateDisplayColorAttr([(1, 0, 0)])
place = box.AddTranslateOp()
place.Set((-0.5, 0.5, 0))
camera = Gf.Camera(Gf.Matrix4d().SetTranslate((0, 0, 5)), Gf.Camera.Orthographic, 20, 20, 0, 0, 50, Gf.Range1f(1, 11))

engine = UsdImagingGL.Engine()
assert engine.SetRendererPlugin("HdGessoRendererPlugin")
engine.SetRenderBufferSize((SIZE, SIZE))
engine.SetFraming(CameraUtil.Framing(Gf.Rect2i((0, 0), SIZE, SIZE)))
engine.SetCameraState(camera.frustum.ComputeViewMatrix(), camera.frustum.ComputeProjectionMatrix())


def draw():
    deadline = time.time() + 100
    while True:
        target.bind()
        GL.glViewport(0, 0, SIZE, SIZE)
        GL.glClear(GL.GL_COLOR_BUFFER_BIT | GL.GL_DEPTH_BUFFER_BIT)
        engine.Render(stage.GetPseudoRoot(), UsdImagingGL.RenderParams())
        if engine.IsConverged():
            return target.toImage()
        assert time.time() < deadline
        time.sleep(0.01)


def color_at(image, x, y):
    return image.pixelColor(round((1 + x) * SIZE / 2), round((1 - y) * SIZE / 2)).getRgb()[:3]


engine.SetRendererSetting("gesso:engine", "workbench")
assert "gesso:engines:workbench:lighting" in [setting.key for setting in engine.GetRendererSettingsList()]
engine.SetRendererSetting("gesso:engines:workbench:lighting", "flat")
engine.SetRendererSetting("gesso:engines:workbench:cavity", False)
assert color_at(draw(), -0.5, 0.5) == (255, 0, 0)

place.Set((0.5, -0.5, 0))
box.GetDisplayColorAttr().Set([(0, 0, 1)])
image = draw()
assert color_at(image, 0.5, -0.5) == (0, 0, 255) and color_at(image, -0.5, 0.5) == (0, 0, 0)

assert {"color", "depth", "Neye", "primId"} <= set(engine.GetRendererAovs())
narrow = camera.frustum.ComputeNarrowedFrustum(Gf.Vec2d(0.5, -0.5), Gf.Vec2d(0.01, 0.01))
point, _, path = engine.TestIntersection(narrow.ComputeViewMatrix(), narrow.ComputeProjectionMatrix(),
                                         stage.GetPseudoRoot(), UsdImagingGL.RenderParams())[:3]
assert path == "/box" and Gf.IsClose(point, (0.5, -0.5, 0.25), 2 * 2 / SIZE) and abs(point[2] - 0.25) < 1e-4

stage.RemovePrim("/box")
engine.SetCameraState(camera.frustum.ComputeViewMatrix(), camera.frustum.ComputeProjectionMatrix())
assert color_at(draw(), 0.5, -0.5) == (0, 0, 0)
engine = None  # It must end before its OpenGL context does.
