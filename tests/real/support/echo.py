"""A grpcio server of every test service. It records what arrives, and by default sends it back."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import grpc
from google.protobuf.message import Message
from grpc_reflection.v1alpha import reflection

from .workspace import KEY, KEY_HEADER


@dataclass
class Call:
    method: str
    wire: bytes
    request: Message
    metadata: dict
    seconds_left: float


class Doorman(grpc.ServerInterceptor):
    """Turns away whatever comes without the key, reflection included."""

    def __init__(self):
        self.admitted, self.refused = [], []

    def intercept_service(self, continuation, details):
        if dict(details.invocation_metadata).get(KEY_HEADER) == KEY:
            self.admitted.append(details.method)
            return continuation(details)
        self.refused.append(details.method)
        return grpc.stream_stream_rpc_method_handler(
            lambda _, context: context.abort(grpc.StatusCode.UNAUTHENTICATED, "wrong key")
        )


class Echo:
    def __init__(self, protos, *, socket=None, credentials=None, has_reflection=True, compression=None):
        self.protos = protos
        self.calls = []
        # By method name: a function of the request and the context, to answer in place of the echo.
        self.replies = {}
        self.doorman = Doorman()
        self.server = grpc.server(
            ThreadPoolExecutor(8),
            interceptors=[self.doorman],
            compression=compression,
            options=[("grpc.so_reuseport", 0), ("grpc.max_receive_message_length", -1)],
        )
        for service in protos.services:
            handlers = {method.name: self.handler(method) for method in service.methods}
            self.server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(service.full_name, handlers)])
        if has_reflection:
            names = [service.full_name for service in protos.services]
            reflection.enable_server_reflection(names, self.server, pool=protos.pool)
        address = f"unix:{socket}" if socket else "127.0.0.1:0"
        if credentials:
            self.port = self.server.add_secure_port(address, credentials)
        else:
            self.port = self.server.add_insecure_port(address)
        self.url = address if socket else f"{'https' if credentials else 'http'}://127.0.0.1:{self.port}"
        self.server.start()

    def handler(self, method):
        request_type = self.protos.type(method.input_type.full_name)
        response_type = self.protos.type(method.output_type.full_name)

        def echo(request, _):
            response = request if request_type is response_type else response_type()
            return iter([response]) if method.server_streaming else response

        def answer(wire, context):
            request = request_type.FromString(wire)
            metadata = dict(context.invocation_metadata())
            self.calls.append(Call(method.name, wire, request, metadata, context.time_remaining()))
            return self.replies.get(method.name, echo)(request, context)

        kind = grpc.unary_stream_rpc_method_handler if method.server_streaming else grpc.unary_unary_rpc_method_handler
        return kind(answer, response_serializer=lambda response: response.SerializeToString())

    def stop(self):
        self.server.stop(None).wait()
