// A client that follows docs/protocol.md: deadlines, resending, and a restore after a restart.
import { randomUUID } from "node:crypto";
import { decode, encode } from "@msgpack/msgpack";
import { Request } from "zeromq";

const ATTEMPTS = 30;
const STEPS_IN_A_RESTORE = 100;
const FORGOTTEN = ["unknown_episode", "out_of_order"];

/** One episode, on a socket of its own. Await each call before the next. */
export class Episode {
  #socket = new Request({ relaxed: true, correlate: true, receiveTimeout: 1000, linger: 0 });
  #name = randomUUID();
  #opening;
  #run;
  #history = [];

  /** `opening` may hold `model`, `seed`, `meta` and `group`. */
  constructor(address, opening = {}) {
    this.#socket.connect(address);
    this.#opening = { ...opening, nonce: this.#name };
  }

  /** `extras` may hold `legal`, `options`, `taken` or any other key of a step. */
  async act(percept, extras = {}) {
    const step = this.#history.length;
    const opening = step === 0 ? this.#opening : {};
    const reply = await this.#call({ op: "act", step, percept, ...extras, ...opening });
    if (step === 0) this.#run = reply.run;
    const { action, params } = reply;
    this.#history.push(structuredClone({ percept, ...extras, action, params }));
    return { action, params };
  }

  async end(extras = {}) {
    try {
      if (this.#history.length) await this.#call({ op: "end", ...extras });
    } finally {
      this.#socket.close();
    }
  }

  async #call(request) {
    let reply = await this.#send(request);
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      if (!this.#history.length || !FORGOTTEN.includes(reply.error?.code)) break;
      reply = await this.#restore();
      if (!reply.error) reply = await this.#send(request);
    }
    if (reply.error) throw Object.assign(new Error(reply.error.message), reply.error);
    return reply;
  }

  async #restore() {
    let reply = { step: 0 };
    while (!reply.error && reply.step < this.#history.length) {
      const start = reply.step;
      const steps = this.#history.slice(start, start + STEPS_IN_A_RESTORE);
      reply = await this.#send({ op: "restore", run: this.#run, ...this.#opening, start, steps });
    }
    return reply;
  }

  async #send(request) {
    const message = encode({ episode: this.#name, ...request }, { ignoreUndefined: true });
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      await this.#socket.send(message);
      try {
        const [reply] = await this.#socket.receive();
        return decode(reply);
      } catch (error) {
        if (error.code !== "EAGAIN") throw error;
      }
    }
    throw new Error(`no answer in ${ATTEMPTS} seconds. Is \`brain serve\` running?`);
  }
}
