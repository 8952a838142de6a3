"""The studio's server thread inside a game's process."""

import asyncio
import signal
import socket

from prowess import studio


class ProactorLikeLoop(asyncio.SelectorEventLoop):
    """Like Windows' default loop, it takes the wake-up socket when created on the main thread."""

    def __init__(self):
        super().__init__()
        signal.set_wakeup_fd(self._csock.fileno())


def test_studio_with_the_default_loop_of_windows_keeps_the_wakeup_socket(project, monkeypatch):
    monkeypatch.setattr(asyncio, "new_event_loop", ProactorLikeLoop)
    monkeypatch.setattr(asyncio, "EventLoop", ProactorLikeLoop)
    reader, writer = socket.socketpair()
    with reader, writer:
        writer.setblocking(False)
        previous_descriptor = signal.set_wakeup_fd(writer.fileno())
        try:
            studio.open_project(project, browser=False).close()
        finally:
            descriptor = signal.set_wakeup_fd(previous_descriptor)
        assert descriptor == writer.fileno()
