"""Drives headless Chromium over its debugging pipe, which needs no driver and opens no port."""
import base64
import json
import os
import select
import shutil
import subprocess
import tempfile
from pathlib import Path

CHROMIUM = next(filter(None, map(shutil.which, ["chromium-headless-shell", "chromium", "google-chrome"])), None)
KEY_CODES = {"Tab": 9, "Enter": 13, "Escape": 27, " ": 32, "ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40}


class Browser:
    def __init__(self):
        self.profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        # Chromium reads commands from descriptor 3 and answers on 4. Its sandbox does not start as root.
        self.process = subprocess.Popen(
            ["bash", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "-", CHROMIUM, "--headless", "--remote-debugging-pipe",
             "--disable-gpu", "--hide-scrollbars", "--disable-background-networking", "--no-first-run", f"--user-data-dir={self.profile.name}",
             *(["--no-sandbox"] if os.geteuid() == 0 else [])], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.unread, self.events, self.calls, self.session = b"", [], 0, {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ["Page", "Runtime", "Network", "Log"]:
            self.call(domain + ".enable")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.stdin.close()  # at which it ends
        self.process.wait(60)
        self.profile.cleanup()

    def receive(self):
        while b"\0" not in self.unread:
            assert select.select([self.process.stdout], [], [], 90)[0], "Chromium does not answer"
            more = self.process.stdout.read(1 << 20)
            assert more, "Chromium has ended"
            self.unread += more
        message, self.unread = self.unread.split(b"\0", 1)
        self.events.append(json.loads(message))
        return self.events[-1]

    def call(self, method, **params):
        self.calls += 1
        self.process.stdin.write(json.dumps({"id": self.calls, "method": method, "params": params, **self.session}).encode() + b"\0")
        while (answer := self.receive()).get("id") != self.calls:
            pass
        assert "error" not in answer, answer
        return answer["result"]

    def open(self, path, width=1280, height=900, scheme="light"):
        """Returns when the page has been painted."""
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        self.events = []
        self.call("Page.navigate", url=Path(path).resolve().as_uri())
        while not self.seen("Page.loadEventFired"):
            self.receive()
        self.js("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")

    def seen(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def problems(self):
        """Since the page opened: errors, messages, alerts, and requests for anything but the page."""
        requests = [event["request"]["url"] for event in self.seen("Network.requestWillBeSent")]
        return [url for url in requests[1:] if not url.startswith("data:")] + [
            event for method in ["Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded", "Page.javascriptDialogOpening"]
            for event in self.seen(method)]

    def js(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def each(self, selector, what="innerText"):
        return self.js(f"[...document.querySelectorAll({json.dumps(selector)})].map(node => node.{what})")

    def text(self, selector):
        return "\n".join(self.each(selector))

    def click(self, selector):
        """With the mouse, on the first match."""
        node = f"document.querySelector({json.dumps(selector)})"
        box = self.js(f"{node}.scrollIntoView({{block: 'center'}}), {node}.getClientRects()[0].toJSON()")
        for kind in ["mousePressed", "mouseReleased"]:
            self.call("Input.dispatchMouseEvent", type=kind, x=box["x"] + box["width"] / 2, y=box["y"] + box["height"] / 2,
                      button="left", clickCount=1)

    def press(self, *keys):
        for key in keys:
            for kind in ["keyDown", "keyUp"]:
                self.call("Input.dispatchKeyEvent", type=kind, key=key, windowsVirtualKeyCode=KEY_CODES[key],
                          text={"Enter": "\r", " ": " "}.get(key, ""))

    def choose(self, selector, value):
        self.js(f"""(node => {{ node.value = {json.dumps(value)}; for (const kind of ['input', 'change']) node.dispatchEvent(new Event(kind)); }})(
                    document.querySelector({json.dumps(selector)}))""")

    def screenshot(self):
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])

    def pdf(self):
        return base64.b64decode(self.call("Page.printToPDF", paperWidth=8.27, paperHeight=11.69)["data"])
