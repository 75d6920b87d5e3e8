// A Node client, made from the .proto file as it starts.
// Usage: node recommend.cjs PROTOS_FOLDER HOST:PORT TAG...
const grpc = require("@grpc/grpc-js");
const { loadSync } = require("@grpc/proto-loader");

const [protos, address, ...tags] = process.argv.slice(2);
const definition = loadSync("firstcheck/v1/scorer.proto", { includeDirs: [protos], defaults: true });
const { ScorerService } = grpc.loadPackageDefinition(definition).firstcheck.v1;
const scorer = new ScorerService(address, grpc.credentials.createInsecure());

scorer.recommend({ tags, pageSize: 5 }, { deadline: Date.now() + 10000 }, (error, response) => {
  if (error) throw error;
  for (const { name, score } of response.investors) console.log(score.toFixed(2), name);
});
