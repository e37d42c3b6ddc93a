// Reads each clone's episodes from standard input, and prints its actions.
import { json } from "node:stream/consumers";

const played = (await json(process.stdin)).map(async (episodes, at) => {
  const { Clone } = await import(`./clone${at}.mjs`);
  return episodes.flatMap(([seed, steps]) => {
    const clone = new Clone(seed);
    return steps.map((step) => clone.act(...step));
  });
});
console.log(JSON.stringify(await Promise.all(played)));
