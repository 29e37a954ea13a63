"""A reply that never comes."""

import threading

import grpc

from . import PATIENCE


class Stall:
    """Holds a call until its client gives it up."""

    def __init__(self):
        self.started, self.abandoned = threading.Event(), threading.Event()

    def __call__(self, _, context):
        if not context.add_callback(self.abandoned.set):
            self.abandoned.set()
        self.started.set()
        self.abandoned.wait(2 * PATIENCE)
        context.abort(grpc.StatusCode.ABORTED, "nobody is listening")
