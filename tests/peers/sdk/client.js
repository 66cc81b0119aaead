// Asks the orders example two questions through an official TypeScript client, and prints what came back.
// Usage: node client.js '{"sdk": 1|2, "transport": "stdio"|"http"|"sse", "revision", "url", "key", "command"}'
const { sdk, transport, revision, url, key, command } = JSON.parse(process.argv[2]);

const modules =
  sdk === 1
    ? ["index", "stdio", "streamableHttp", "sse"].map((name) => `@modelcontextprotocol/sdk/client/${name}.js`)
    : ["@modelcontextprotocol/client", "@modelcontextprotocol/client/stdio"];
const mcp = Object.assign({}, ...(await Promise.all(modules.map((name) => import(name)))));

const requestInit = { headers: { Authorization: `Bearer ${key}` } };
const transports = {
  stdio: () => new mcp.StdioClientTransport({ command: command[0], args: command.slice(1) }),
  http: () => new mcp.StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit }),
  sse: () => new mcp.SSEClientTransport(new URL(`${url}/sse`), { requestInit }),
};
const options =
  revision >= "2026" ? { versionNegotiation: { mode: "auto" } } : { supportedProtocolVersions: [revision] };
const client = new mcp.Client({ name: "check", version: "1" }, options);
await client.connect(transports[transport]());

const ask = (metric) =>
  client.callTool({ name: "run_query", arguments: { metrics: [metric], group_by: ["status"], order_by: ["-revenue"] } });
const report = {
  revision: client.getNegotiatedProtocolVersion?.() ?? revision,
  tools: (await client.listTools()).tools.length,
  rows: JSON.parse((await ask("revenue")).content[0].text).rows,
  typo_is_error: (await ask("revenu")).isError,
};
console.log(JSON.stringify(report));
await client.close();
