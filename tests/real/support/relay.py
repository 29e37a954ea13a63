"""A TCP relay, to see what a gRPC server does not tell: its connections, and the bytes on them."""

import contextlib
import select
import socket
import socketserver
import threading


class Relay(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, port, tls=None):
        """With an `ssl.SSLContext`, it ends TLS as a proxy does."""
        super().__init__(("127.0.0.1", 0), Pump)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.target = ("127.0.0.1", port)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_address[1]}"
        self.connections = self.bytes_returned = 0
        threading.Thread(target=self.serve_forever, args=[0.01]).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Pump(socketserver.BaseRequestHandler):
    def handle(self):
        self.server.connections += 1
        with socket.create_connection(self.server.target) as far, contextlib.suppress(ConnectionError):
            other = {self.request: far, far: self.request}
            while data := (source := select.select(other, [], [])[0][0]).recv(1 << 16):
                self.server.bytes_returned += len(data) if source is far else 0
                other[source].sendall(data)
