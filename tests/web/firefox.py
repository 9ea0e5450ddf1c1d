"""Drives an ordinary Firefox by WebDriver BiDi.

Playwright needs its own patched build, or BiDi commands that Firefox ESR lacks.
"""

import json
import subprocess
from contextlib import contextmanager
from itertools import count

from websockets.sync.client import connect

from tests.support.processes import wait_for

# The site is at an IP address, so with no names and no proxy nothing else can be reached.
_PREFERENCES = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "intl.accept_languages": "en",
    "dom.w3c_touch_events.enabled": 1,
}
_TIMEOUT_SECONDS = 90
KEYS = {"Enter": "\ue007", "Home": "\ue011", "ArrowRight": "\ue014"}


@contextmanager
def running_firefox(program, profile):
    lines = [f'user_pref("{name}", {json.dumps(value)});' for name, value in _PREFERENCES.items()]
    (profile / "user.js").write_text("\n".join(lines))
    announced = profile / "WebDriverBiDiServer.json"
    flags = ["--headless", "--no-remote", "--remote-debugging-port=0", "--profile", profile]
    with subprocess.Popen([program, *flags]) as process:
        try:
            wait_for(lambda: announced.exists() and announced.read_text(), "Firefox to start")
            address = "ws://{ws_host}:{ws_port}/session".format(**json.loads(announced.read_text()))
            with connect(address, proxy=None, max_size=None, ping_interval=None) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()


class Firefox:
    """One tab."""

    def __init__(self, socket):
        self._socket, self._ids = socket, count()
        self.errors = []
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded"])
        self.tab = self.send("browsingContext.create", type="tab")["context"]

    def send(self, method, **params):
        id_ = next(self._ids)
        self._socket.send(json.dumps({"id": id_, "method": method, "params": params}))
        while (message := json.loads(self._socket.recv(_TIMEOUT_SECONDS))).get("id") != id_:
            if message["params"]["level"] == "error":
                self.errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def open(self, url, width=390, height=720):
        viewport = {"width": width, "height": height}
        self.send("browsingContext.setViewport", context=self.tab, viewport=viewport)
        self.send("browsingContext.navigate", context=self.tab, url=url, wait="complete")

    def evaluate(self, expression):
        reply = self.send(
            "script.evaluate",
            expression=f"JSON.stringify(({expression}) ?? null)",
            target={"context": self.tab},
            awaitPromise=False,
        )
        assert reply["type"] == "success", reply
        return json.loads(reply["result"]["value"])

    def _each(self, selector, getter):
        elements = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.evaluate(f"{elements}.map(each => each.{getter})")

    def await_text(self, selector, text):
        wait_for(lambda: text in " ".join(self._each(selector, "textContent")), f'"{text}"')

    def box(self, selector):
        return wait_for(lambda: self._each(selector, "getBoundingClientRect()"), selector)[0]

    def middle(self, selector):
        box = self.box(selector)
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def _act(self, source):
        self.send("input.performActions", context=self.tab, actions=[source])

    def press(self, *points, pointer="touch"):
        """Tap or click one point, or drag through several."""
        first, *others = [{"type": "pointerMove", "x": int(x), "y": int(y)} for x, y in points]
        down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        source = {"type": "pointer", "id": pointer, "parameters": {"pointerType": pointer}}
        self._act(source | {"actions": [first, down, *others, up]})

    def type(self, *keys):
        strokes = [
            {"type": kind, "value": KEYS.get(key, key)}
            for key in keys
            for kind in ("keyDown", "keyUp")
        ]
        self._act({"type": "key", "id": "keyboard", "actions": strokes})
