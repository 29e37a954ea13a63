"""The test protos, compiled by protoc. Python's protobuf then says what their bytes and their JSON must be."""

import subprocess
import sys
from pathlib import Path

from google.protobuf import descriptor_pb2, descriptor_pool, json_format, message_factory

OWN = Path(__file__).parents[1] / "protos"
HARBOR = Path(__file__).parents[2] / "conformance/cases/protos"
HARBOR_IMPORTS = HARBOR / "imports"


def protoc(output, *arguments):
    roots = [f"--proto_path={root}" for root in (OWN, HARBOR_IMPORTS, HARBOR)]
    command = [sys.executable, "-m", "grpc_tools.protoc", *roots, f"--descriptor_set_out={output}", *arguments]
    subprocess.run(command, check=True)
    return output


class Protos:
    def __init__(self, folder: Path):
        names = ["harbor.proto", *(path.name for path in OWN.glob("*.proto"))]
        compiled = protoc(folder / "all.binpb", "--include_imports", *names).read_bytes()
        files = descriptor_pb2.FileDescriptorSet.FromString(compiled).file
        self.pool = descriptor_pool.DescriptorPool()
        for file in files:
            self.pool.Add(file)
        self.services = [
            self.pool.FindServiceByName(f"{file.package}.{service.name}") for file in files for service in file.service
        ]

    def type(self, name):
        return message_factory.GetMessageClass(self.pool.FindMessageTypeByName(name))

    def parse(self, name, fields):
        return json_format.ParseDict(fields, self.type(name)(), descriptor_pool=self.pool)

    def canonical(self, message):
        return json_format.MessageToDict(message, preserving_proto_field_name=True, descriptor_pool=self.pool)
