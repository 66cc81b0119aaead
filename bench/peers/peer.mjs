// Times a peer, and prints JSON.
//
//   node peer.mjs cube|malloy DATASETS          loads the model, compiles one query and exits
//   node peer.mjs cube|malloy DATASETS SECONDS  then times each query for that long, after as long a warm-up
import { readFileSync } from "node:fs";

const [name, datasetsFile, seconds] = process.argv.slice(2);
const read = (file) => JSON.parse(readFileSync(file, "utf8"));
const datasets = read(datasetsFile);
const keyOf = (name) => Object.keys(datasets.find((dataset) => dataset.name === name).fields)[0];

// Each returns a function that loads the model, and gives a function from a query to its SQL.
const peers = {
  async cube() {
    const { prepareCompiler, PostgresQuery } = await import("@cubejs-backend/schema-compiler");
    const types = { Integer: "number", Decimal: "number", String: "string", Date: "time" };
    const files = datasets.map(({ name, fields, parents, metrics }) => {
      const joins = parents.map(
        (one) => `${one}: { relationship: "many_to_one", sql: \`\${CUBE}.${keyOf(one)} = \${${one}}.${keyOf(one)}\` }`,
      );
      const dimensions = Object.entries(fields).map(
        ([field, type], i) => `${field}: { sql: \`${field}\`, type: "${types[type]}", primaryKey: ${i === 0} }`,
      );
      const measures = Object.entries(metrics).map(
        ([metric, [call, field]]) => `${metric}: { sql: \`${field}\`, type: "${call.toLowerCase()}" }`,
      );
      const body = `sqlTable: \`${name}\`, joins: {${joins}}, dimensions: {${dimensions}}, measures: {${measures}}`;
      return { fileName: `${name}.js`, content: `cube("${name}", { ${body} });` };
    });
    return async () => {
      // The native module serves only Jinja, Python and the other planner.
      const nativeInstance = { newJinjaEngine: () => ({}) };
      const repository = { localPath: () => ".", dataSchemaFiles: async () => files };
      const compilers = prepareCompiler(repository, { adapter: "postgres", nativeInstance });
      await compilers.compiler.compile();
      return (query) =>
        new PostgresQuery(compilers, { ...query, timezone: "UTC", useNativeSqlPlanner: false }).buildSqlAndParams()[0];
    };
  },

  async malloy() {
    const { SingleConnectionRuntime } = await import("@malloydata/malloy");
    const types = { Integer: "number", Decimal: "number", String: "string", Date: "date" };
    const schemaOf = (name) => ({
      ...{ type: "table", name, tablePath: name, dialect: "duckdb", connection: "duckdb" },
      fields: Object.entries(datasets.find((dataset) => dataset.name === name).fields).map(([name, type]) => ({
        name,
        type: types[type],
      })),
    });
    // It knows the tables, so that no time goes to a database.
    const connection = {
      name: "duckdb",
      dialectName: "duckdb",
      fetchSchemaForTables: async (tables) => ({
        schemas: Object.fromEntries(Object.entries(tables).map(([key, table]) => [key, schemaOf(table)])),
        errors: {},
      }),
    };
    const sources = datasets.map(({ name, parents, metrics }) => {
      const joins = parents.map((one) => `join_one: ${one} with ${keyOf(one)}`);
      const measures = Object.entries(metrics).map(
        ([metric, [call, field]]) => `measure: ${metric} is ${call.toLowerCase()}(${field})`,
      );
      const body = [`primary_key: ${keyOf(name)}`, ...joins, ...measures].join("\n");
      return `source: ${name} is duckdb.table('${name}') extend {\n${body}\n}`;
    });
    return async () => {
      const model = new SingleConnectionRuntime({ connection }).loadModel(sources.join("\n"));
      await model.getModel();
      return (query) => model.loadQuery(query).getSQL();
    };
  },
};

let literal = 10_000_000;

async function compileAfresh(compile, query) {
  const text = JSON.stringify(query[name]).replace("########", ++literal);
  const start = performance.now();
  const sql = await compile(JSON.parse(text));
  if (!sql.includes("GROUP BY")) throw new Error(`That is not the query: ${sql}`);
  return (performance.now() - start) / 1000;
}

async function medianTime(compile, query) {
  const times = [];
  for (const end = performance.now() + 1000 * seconds; performance.now() < end; ) {
    times.push(await compileAfresh(compile, query));
  }
  return times.sort((a, b) => a - b)[times.length >> 1];
}

const queries = read("queries.json").filter((query) => query[name]);
const load = await peers[name]();
const start = performance.now();
const compile = await load();
const figures = { load: (performance.now() - start) / 1000 };
await compileAfresh(compile, queries[0]);
figures.memory = 1024 * process.resourceUsage().maxRSS;
for (const query of seconds ? queries : []) {
  await medianTime(compile, query);
  figures[query.name] = await medianTime(compile, query);
}
console.log(JSON.stringify(figures));
process.exit(0);
