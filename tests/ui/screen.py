"""A private X server, with real pointer and key events from xdotool, and screenshots."""

import os
import struct
import subprocess
import zlib
from pathlib import Path


class Screen:
    def __init__(self, folder, size):
        self.size = size
        self._folder = Path(folder)
        command = self._prepare_server()
        reader, writer = os.pipe()
        self._server = subprocess.Popen(
            [*command, "-displayfd", str(writer), "-nolisten", "tcp", "-noreset"]
            # A key that a busy machine releases late must not repeat.
            + ["-extension", "GLX", "-ardelay", "60000"],
            # Or Xorg would ask logind for the seat's devices.
            env=os.environ | {"DBUS_SYSTEM_BUS_ADDRESS": "disabled:"},
            pass_fds=[writer],
            stderr=subprocess.DEVNULL,
        )
        os.close(writer)
        with os.fdopen(reader) as announcement:
            number = announcement.readline().strip()
        if not number:
            raise RuntimeError(f"{command[0]} did not start")
        self.display = ":" + number

    def _prepare_server(self):
        return ["Xvfb", "-screen", "0", "{}x{}x24".format(*self.size), "-fbdir", self._folder]

    def close(self):
        self._server.terminate()
        self._server.wait()

    def xdotool(self, *words, check=True):
        return subprocess.run(
            ["xdotool", *map(str, words)],
            env={**os.environ, "DISPLAY": self.display, "LC_ALL": "C.UTF-8"},
            check=check,
            capture_output=True,
            text=True,
        ).stdout

    def _read_pixels(self):
        """Four bytes each, blue first."""
        dump = (self._folder / "Xvfb_screen0").read_bytes()
        header = struct.unpack_from(">25I", dump)
        stride, first = header[12], header[0] + 12 * header[19]
        starts = (first + y * stride for y in range(self.size[1]))
        return b"".join(dump[start : start + 4 * self.size[0]] for start in starts)

    def rows(self):
        """The screen as a list of rows of RGB bytes."""
        width, height = self.size
        pixels = bytearray(self._read_pixels())
        del pixels[3::4]
        pixels[0::3], pixels[2::3] = pixels[2::3], pixels[0::3]
        return [bytes(pixels[y * 3 * width : (y + 1) * 3 * width]) for y in range(height)]

    def pixel(self, x, y):
        return tuple(self.rows()[y][3 * x : 3 * x + 3])

    def save(self, path):
        chunks = {
            b"IHDR": struct.pack(">IIBBBBB", *self.size, 8, 2, 0, 0, 0),
            b"IDAT": zlib.compress(b"".join(b"\0" + row for row in self.rows()), 3),
            b"IEND": b"",
        }
        with open(path, "wb") as png:
            png.write(b"\x89PNG\r\n\x1a\n")
            for tag, body in chunks.items():
                png.write(len(body).to_bytes(4, "big") + tag + body)
                png.write(zlib.crc32(tag + body).to_bytes(4, "big"))
