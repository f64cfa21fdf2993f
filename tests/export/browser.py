"""Headless Chromium, driven through its DevTools pipe. It can resolve no host name."""

import base64
import json
import os
import select
import shutil
import subprocess
import tempfile
import unittest

import harness

FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-dev-shm-usage",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


class Browser:
    """`events` holds what the browser has reported since the page was opened."""

    def __init__(self):
        program = shutil.which("chromium") or shutil.which("google-chrome")
        if not program:
            raise unittest.SkipTest("Chromium is not installed")
        self.home = tempfile.TemporaryDirectory(prefix="warpline-", ignore_cleanup_errors=True)
        flags = [*FLAGS, f"--user-data-dir={self.home.name}"]
        flags += ["--no-sandbox"] if os.geteuid() == 0 else []
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", program, *flags],
            env={"PATH": os.environ["PATH"], "HOME": self.home.name},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        self.unread, self.events, self.last_id, self.session = bytearray(), [], 0, {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Network", "Log"):
            self.call(f"{domain}.enable")

    def close(self):
        """The browser ends with its pipe."""
        self.process.stdin.close()
        self.process.wait(harness.TIMEOUT_S)
        self.process.stdout.close()
        self.home.cleanup()

    def receive(self):
        pipe = self.process.stdout
        while b"\0" not in self.unread:
            data = select.select([pipe], [], [], harness.TIMEOUT_S)[0] and pipe.read(1 << 20)
            if not data:
                raise AssertionError("Chromium has ended, or does not answer")
            self.unread += data
        text, _, self.unread = self.unread.partition(b"\0")
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **parameters):
        self.last_id += 1
        request = {"id": self.last_id, "method": method, "params": parameters} | self.session
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        while (message := self.receive()).get("id") != self.last_id:
            pass
        if "error" in message:
            raise AssertionError(f"{method}: {message['error']}")
        return message["result"]

    def list_events(self, method):
        return [event["params"] for event in self.events if event["method"] == method]

    def open(self, path, width=1280, media="screen", scheme="light"):
        size = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.call("Emulation.setDeviceMetricsOverride", **size)
        self.call("Emulation.setEmulatedMedia", media=media, features=features)
        self.events.clear()
        self.call("Page.navigate", url=path.as_uri())
        while not self.list_events("Page.loadEventFired"):
            self.receive()

    def evaluate(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        if "exceptionDetails" in answer:
            raise AssertionError(answer["result"]["description"])
        return answer["result"].get("value")

    def select(self, selector, expression="e.textContent"):
        """The expression's value for each matching element, `e`."""
        elements = f"document.querySelectorAll({json.dumps(selector)})"
        return self.evaluate(f"[...{elements}].map(e => {expression})")

    def print_to_pdf(self, path):
        """On A4, with the browser's default of no backgrounds."""
        self.call("Emulation.setEmulatedMedia", media="")
        answer = self.call("Page.printToPDF", paperWidth=8.27, paperHeight=11.69)
        path.write_bytes(base64.b64decode(answer["data"]))
