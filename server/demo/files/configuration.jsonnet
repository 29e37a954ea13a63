// Written by `toolset demo`.
{
  grpc_clients: [
    { name: "onikisu-staging", base_url: "http://127.0.0.1:PORT", api_key: "demo", api_key_header: "x-api-key" },
  ],
  imports: [{ name: "onikisu", path: "onikisu" }],
  ignore: ["/onikisu"],
}
