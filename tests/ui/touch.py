"""An X server with a touchpad and a touchscreen, which Xvfb lacks.

It is Xorg with no hardware: the dummy video driver, and the inputtest driver, which takes a device's
events from a socket. See inputtestdrv(4), and xf86-input-inputtest-protocol.h for the messages.
"""

import ctypes
import socket
import struct
from pathlib import Path

from screen import Screen

XORG = Path("/usr/lib/xorg/Xorg")
DRIVERS = "drivers/dummy_drv.so", "input/inputtest_drv.so"
IS_INSTALLED = XORG.exists() and all((XORG.parent / "modules" / name).exists() for name in DRIVERS)

VERSION, SYNC, MOTION, TOUCH, PINCH = 0, 1, 2, 6, 7
TOUCH_BEGIN, TOUCH_UPDATE, TOUCH_END = 18, 19, 20
PINCH_BEGIN, PINCH_UPDATE, PINCH_END = 27, 28, 29
UNITS_PER_NOTCH = 120
TOUCH_RANGE = 0xFFFF

CONFIGURATION = """
Section "ServerFlags"
  Option "AutoAddDevices" "off"
  Option "AutoAddGPU" "off"
EndSection
Section "Device"
  Identifier "card"
  Driver "dummy"
  VideoRam 32768
EndSection
Section "Monitor"
  Identifier "monitor"
  HorizSync 1-1000
  VertRefresh 1-1000
  Modeline "whole" 100 {0} 4008 4016 4024 {1} 3001 3002 3003
EndSection
Section "Screen"
  Identifier "screen"
  Device "card"
  Monitor "monitor"
  DefaultDepth 24
  SubSection "Display"
    Modes "whole"
    Virtual {0} {1}
  EndSubSection
EndSection
Section "InputDevice"
  Identifier "touchpad"
  Driver "inputtest"
  Option "DeviceType" "PointerGesture"
  Option "SocketPath" "{folder}/touchpad"
EndSection
Section "InputDevice"
  Identifier "touchscreen"
  Driver "inputtest"
  Option "DeviceType" "Touch"
  Option "SocketPath" "{folder}/touchscreen"
EndSection
Section "InputDevice"
  Identifier "keyboard"
  Driver "inputtest"
  Option "DeviceType" "Keyboard"
  Option "SocketPath" "{folder}/keyboard"
EndSection
Section "ServerLayout"
  Identifier "layout"
  Screen "screen"
  InputDevice "touchpad" "CorePointer"
  InputDevice "touchscreen"
  InputDevice "keyboard" "CoreKeyboard"
EndSection
"""


def pack_axes(values):
    """`values` maps an axis to its value."""
    mask = sum(1 << axis for axis in values)
    return struct.pack("=IQ4x64d512x", 0, mask, *(values.get(axis, 0) for axis in range(64)))


class Device:
    def __init__(self, path):
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.settimeout(60)
        self.socket.connect(str(path))
        self._write(VERSION, struct.pack("=HH", 1, 1))
        self._read(12)

    def _write(self, kind, body=b""):
        self.socket.sendall(struct.pack("=II", 8 + len(body), kind) + body)

    def _read(self, size):
        assert len(self.socket.recv(size)) == size, "Xorg refused an input message"

    def send(self, kind, body):
        """Returns once the server has passed the event on."""
        self._write(kind, body)
        self._write(SYNC)
        self._read(8)


class TouchScreen(Screen):
    def __init__(self, folder, size):
        super().__init__(folder, size)
        self._touchpad = Device(self._folder / "touchpad")
        self._touchscreen = Device(self._folder / "touchscreen")

    def _prepare_server(self):
        folder = self._folder
        (folder / "xorg.conf").write_text(CONFIGURATION.format(*self.size, folder=folder))
        files = ["-config", folder / "xorg.conf", "-configdir", folder / "none"]
        # A seat of its own keeps it off the machine's console and devices.
        return [XORG, *files, "-logfile", folder / "xorg.log", "-seat", "seat-warpline"]

    def close(self):
        super().close()
        self._touchpad.socket.close()
        self._touchscreen.socket.close()

    def _read_pixels(self):
        """This server shares no file of them."""
        xlib, pointer = ctypes.CDLL("libX11.so.6"), ctypes.c_void_p
        xlib.XOpenDisplay.restype = pointer
        xlib.XDefaultRootWindow.restype = pointer
        xlib.XGetImage.restype = ctypes.POINTER(pointer)
        display = pointer(xlib.XOpenDisplay(self.display.encode()))
        root, all_planes, z_pixmap = pointer(xlib.XDefaultRootWindow(display)), pointer(-1), 2
        image = xlib.XGetImage(display, root, 0, 0, *self.size, all_planes, z_pixmap)
        # The data follows four ints.
        pixels = ctypes.string_at(image[2], 4 * self.size[0] * self.size[1])
        xlib.XDestroyImage(image)
        xlib.XCloseDisplay(display)
        return pixels

    def slide(self, right=0.0, down=0.0, steps=10):
        """Two fingers on the touchpad scroll as far as so many notches of a wheel, in small steps."""
        axes = {2: right * UNITS_PER_NOTCH / steps, 3: down * UNITS_PER_NOTCH / steps}
        # After another device has moved the pointer, GTK takes the first values as its zero.
        for values in [{2: 0, 3: 0}] + [axes] * steps:
            self._touchpad.send(MOTION, struct.pack("=I4x", 0) + pack_axes(values))

    def pinch(self, scale, steps=10):
        """Two fingers on the touchpad end `scale` times as far apart as they began."""
        updates = [(PINCH_UPDATE, scale ** (step / steps)) for step in range(1, steps + 1)]
        for phase, value in [(PINCH_BEGIN, 1), *updates, (PINCH_END, scale)]:
            self._touchpad.send(PINCH, struct.pack("=HHI6d", phase, 2, 0, 0, 0, 0, 0, value, 0))

    def touch(self, *strokes, steps=10):
        """Each stroke is one finger on the screen, from one point to another."""
        phases = [(TOUCH_UPDATE, step / steps) for step in range(1, steps + 1)]
        for phase, part in [(TOUCH_BEGIN, 0), *phases, (TOUCH_END, 1)]:
            for finger, (start, end) in enumerate(strokes, 1):
                axes = {
                    axis: (a + (b - a) * part) * TOUCH_RANGE / self.size[axis]
                    for axis, (a, b) in enumerate(zip(start, end, strict=True))
                }
                self._touchscreen.send(TOUCH, struct.pack("=II", finger, phase) + pack_axes(axes))
