// The generated engine's descriptors.

import { create, toBinary } from "@bufbuild/protobuf";
import {
  FieldDescriptorProto_Label as Label,
  FieldDescriptorProto_Type as Type,
  FileDescriptorProtoSchema,
  MethodOptions_IdempotencyLevel as Idempotency,
} from "@bufbuild/protobuf/wkt";

const PACKAGE = "bench.v1";
const NOUNS = ["Issue", "Sprint", "Board", "Comment", "Label", "Project", "Release", "Team"];
const VERBS = ["Get", "List", "Create", "Update", "Delete"];
/** Each shared file imports the one before it. */
const SHARED_FILES = 6;

export const METHODS = NOUNS.flatMap((noun) => VERBS.map((verb) => verb + noun));
export const STORE = `${PACKAGE}.Store`;
export const FOREST = `${PACKAGE}.Forest`;
export const serviceName = (index) => `${PACKAGE}.s${index}.Service${index}`;

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const scalar = (name, type = Type.STRING) => ({ name, type });
const nested = (name, typeName) => ({ name, type: Type.MESSAGE, typeName: `.${typeName}` });
const repeated = (field) => ({ ...field, label: Label.REPEATED });

function message(name, fields) {
  const jsonName = (field) => field.name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
  return {
    name,
    field: fields.map((field, at) => ({ label: Label.OPTIONAL, number: at + 1, jsonName: jsonName(field), ...field })),
  };
}

function method(name, input, output) {
  const options = /^(Get|List)/.test(name) ? { idempotencyLevel: Idempotency.NO_SIDE_EFFECTS } : undefined;
  return { name, inputType: `.${input}`, outputType: `.${output}`, options };
}

function sharedFile(index) {
  const parent = index > 0 ? [nested("parent", `${PACKAGE}.Scope${index - 1}`)] : [];
  return {
    name: `bench/v1/scope${index}.proto`,
    package: PACKAGE,
    dependency: index > 0 ? [`bench/v1/scope${index - 1}.proto`] : [],
    messageType: [message(`Scope${index}`, [scalar("name"), ...parent])],
  };
}

/** Every method has a request and a response of its own, each with `fields` scalars and the method's resource. */
function serviceFile(index, fields) {
  const own = `${PACKAGE}.s${index}`;
  const scalars = times(fields, (at) => scalar(`attribute_${at}`, [Type.STRING, Type.INT64, Type.BOOL][at % 3]));
  const resource = (name) => nested("resource", `${own}.${NOUNS.find((noun) => name.endsWith(noun))}`);
  return {
    name: `bench/v1/service${index}.proto`,
    package: own,
    dependency: [`bench/v1/scope${SHARED_FILES - 1}.proto`],
    messageType: [
      ...NOUNS.map((noun) => message(noun, [...scalars, nested("scope", `${PACKAGE}.Scope${SHARED_FILES - 1}`)])),
      ...METHODS.flatMap((name) =>
        ["Request", "Response"].map((side) => message(name + side, [...scalars, resource(name)])),
      ),
    ],
    service: [
      {
        name: `Service${index}`,
        method: METHODS.map((name) => method(name, `${own}.${name}Request`, `${own}.${name}Response`)),
      },
    ],
  };
}

const storeFile = {
  name: "bench/v1/store.proto",
  package: PACKAGE,
  messageType: [
    message("Query", [scalar("count", Type.INT32)]),
    message("Record", [scalar("name"), scalar("summary"), scalar("rank", Type.INT32), repeated(scalar("labels"))]),
    message("Records", [repeated(nested("records", `${PACKAGE}.Record`))]),
  ],
  service: [{ name: "Store", method: [method("ListRecords", `${PACKAGE}.Query`, `${PACKAGE}.Records`)] }],
};

/** Twelve messages that each hold four of the twelve, so a schema grows fourfold with each level. */
const forestFile = {
  name: "bench/v1/forest.proto",
  package: PACKAGE,
  messageType: times(12, (index) =>
    message(`Node${index}`, [
      scalar("name"),
      ...[0, 1, 3, 7].map((step) => nested(`branch_${step}`, `${PACKAGE}.Node${(index + step) % 12}`)),
    ]),
  ),
  service: [{ name: "Forest", method: [method("Plant", `${PACKAGE}.Node0`, `${PACKAGE}.Node0`)] }],
};

/** Each file's name, imports, services and encoded descriptor. */
export function describe({ services = 0, fields = 3 }) {
  const files = [
    storeFile,
    forestFile,
    ...times(SHARED_FILES, sharedFile),
    ...times(services, (at) => serviceFile(at, fields)),
  ];
  return files.map((file) => ({
    name: file.name,
    imports: file.dependency ?? [],
    services: (file.service ?? []).map(({ name }) => `${file.package}.${name}`),
    bytes: toBinary(FileDescriptorProtoSchema, create(FileDescriptorProtoSchema, { syntax: "proto3", ...file })),
  }));
}
