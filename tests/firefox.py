"""Just enough WebDriver BiDi to use a page in Firefox, which Playwright cannot drive as shipped."""

import json
import subprocess
from contextlib import contextmanager

from websockets.sync.client import connect

from tests.harness import eventually, free_port

ENTER = "\ue007"


class Tab:
    def __init__(self, socket):
        self._socket = socket
        self._send("session.new", capabilities={})
        self._context = self._send("browsingContext.create", type="tab")["context"]

    def _send(self, method, **params):
        self._socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        reply = json.loads(self._socket.recv(60))
        assert reply["type"] == "success", reply
        return reply["result"]

    def goto(self, url):
        self._send("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def evaluate(self, expression):
        reply = self._send(
            "script.evaluate",
            expression=f"JSON.stringify(({expression}) ?? null)",
            target={"context": self._context},
            awaitPromise=False,
        )
        assert reply["type"] == "success", reply
        return json.loads(reply["result"]["value"])

    def texts(self, selector):
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.evaluate(f"{found}.map((it) => it.textContent)")

    def type(self, selector, text):
        """Focus an element once it is there, and press real keys."""
        eventually(lambda: self.texts(selector), 20)
        self.evaluate(f"document.querySelector({json.dumps(selector)}).focus()")
        presses = [{"type": kind, "value": key} for key in text for kind in ("keyDown", "keyUp")]
        keyboard = {"type": "key", "id": "keyboard", "actions": presses}
        self._send("input.performActions", context=self._context, actions=[keyboard])


@contextmanager
def firefox_tab(program, profile):
    port = free_port()
    command = [program, "--headless", "--profile", profile, "--remote-debugging-port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as firefox:
        try:
            assert any(b"BiDi listening" in line for line in firefox.stderr)
            with connect(f"ws://127.0.0.1:{port}/session", proxy=None) as socket:
                yield Tab(socket)
        finally:
            firefox.terminate()
