"""Tells when the app has answered everything that a page asked of it, and the page has drawn it."""

import time
from pathlib import Path

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

PATIENCE_SECONDS = 240
POLL_MILLISECONDS = 20


class Activity:
    """Follows a page's requests and script runs. Create it before the page loads."""

    def __init__(self, page):
        self._page = page
        self.reset()
        page.add_init_script(path=Path(__file__).with_name("idle.js"))
        page.on("websocket", self._follow)
        page.on("request", lambda request: self._requests.add(request))
        for ending in ("requestfinished", "requestfailed"):
            page.on(ending, lambda request: self._requests.discard(request))

    def reset(self):
        self._requests, self._run = set(), "requested"

    def wait_until_idle(self):
        """Does not wait for a background job, whose progress bar a test may want to see."""
        deadline, idle_frames = time.monotonic() + PATIENCE_SECONDS, 0
        # React may send a widget's value only in the frame after the one that drew it.
        while idle_frames < 2:
            assert time.monotonic() < deadline, f"run {self._run}, loading {self._requests}"
            if not self._is_answered():
                self._page.wait_for_timeout(POLL_MILLISECONDS)  # this costs the page no frame
                idle_frames = 0
                continue
            is_idle = self._page.evaluate("staysIdleForAFrame()")
            idle_frames = idle_frames + 1 if is_idle and self._is_answered() else 0

    def _is_answered(self):
        return self._run == "finished" and not self._requests

    def _follow(self, socket):
        socket.on("framesent", lambda frame: self._sent(BackMsg.FromString(frame)))
        socket.on("framereceived", lambda frame: self._received(ForwardMsg.FromString(frame)))

    def _sent(self, message):
        if message.HasField("rerun_script") and not message.rerun_script.is_auto_rerun:
            self._run = "requested"

    def _received(self, message):
        if message.HasField("new_session"):
            self._run = "running"
        elif message.HasField("script_finished") and self._run == "running":
            is_cut_short = message.script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN
            self._run = "requested" if is_cut_short else "finished"
