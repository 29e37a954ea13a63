// The little of protobuf and gRPC that the generated engine and its direct client need.

import { BinaryReader, BinaryWriter, WireType } from "@bufbuild/protobuf/wire";

const PREFIX = 5;

/** A message from `[number, value]` pairs, where a value is an integer, a string or bytes. */
export function encode(fields) {
  const writer = new BinaryWriter();
  for (const [number, value] of fields) {
    if (typeof value === "number") writer.tag(number, WireType.Varint).int32(value);
    else writer.tag(number, WireType.LengthDelimited).bytes(typeof value === "string" ? Buffer.from(value) : value);
  }
  return writer.finish();
}

/** The last value of each field, by number. */
export function decode(bytes) {
  const fields = {};
  for (const reader = new BinaryReader(bytes); reader.pos < reader.len;) {
    const [number, type] = reader.tag();
    fields[number] = type === WireType.Varint ? reader.int32() : Buffer.from(reader.bytes());
  }
  return fields;
}

export function frame(message) {
  const prefix = Buffer.alloc(PREFIX);
  prefix.writeUInt32BE(message.length, 1);
  return Buffer.concat([prefix, message]);
}

export function onMessages(stream, listener) {
  let bytes = Buffer.alloc(0);
  stream.on("data", (chunk) => {
    bytes = Buffer.concat([bytes, chunk]);
    while (bytes.length >= PREFIX && bytes.length >= PREFIX + bytes.readUInt32BE(1)) {
      const end = PREFIX + bytes.readUInt32BE(1);
      listener(bytes.subarray(PREFIX, end));
      bytes = bytes.subarray(end);
    }
  });
}
