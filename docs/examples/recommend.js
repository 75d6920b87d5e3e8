// A Node client, made from the .proto file as it starts.
// Usage: node recommend.js PROTOS_FOLDER HOST:PORT TAG...
import { promisify } from "node:util";
import { credentials, loadPackageDefinition } from "@grpc/grpc-js";
import { load } from "@grpc/proto-loader";

const [protos, address, ...tags] = process.argv.slice(2);
const definition = await load("firstcheck/v1/scorer.proto", { includeDirs: [protos], defaults: true });
const { ScorerService } = loadPackageDefinition(definition).firstcheck.v1;
const scorer = new ScorerService(address, credentials.createInsecure());
const recommend = promisify(scorer.recommend).bind(scorer);

const { investors } = await recommend({ tags, pageSize: 5 }, { deadline: Date.now() + 10000 });
for (const { name, score } of investors) console.log(score.toFixed(2), name);
