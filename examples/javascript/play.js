// Reads a percept on each line of standard input, and prints the action, both as JSON.
//   npm install
//   echo '{"x": 3}' | node play.js tcp://127.0.0.1:5555
import { createInterface } from "node:readline";
import { Episode } from "./client.js";

const episode = new Episode(process.argv[2] ?? "tcp://127.0.0.1:5555", { seed: 7 });
for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify(await episode.act(JSON.parse(line))));
}
await episode.end();
