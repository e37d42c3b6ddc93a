// A client that follows docs/protocol.md: deadlines, resending, and a restore after a restart.
import { randomUUID } from "node:crypto";
import { decode, encode } from "@msgpack/msgpack";
import { Request } from "zeromq";

const ATTEMPTS = 30;
const STEPS_IN_A_RESTORE = 100;

/** One episode, on a socket of its own. Await each call before the next. */
export class Episode {
  #socket = new Request({ relaxed: true, correlate: true, receiveTimeout: 1000, linger: 0 });
  #name = randomUUID();
  #opening;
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
    if (step === 0) Object.assign(this.#opening, { run: reply.run, checksum: reply.checksum });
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
    if (reply.error?.code === "unknown_episode" && this.#history.length) {
      for (let start = 0; start < this.#history.length; start += STEPS_IN_A_RESTORE) {
        const steps = this.#history.slice(start, start + STEPS_IN_A_RESTORE);
        accepted(await this.#send({ op: "restore", ...this.#opening, start, steps }));
      }
      reply = await this.#send(request);
    }
    return accepted(reply);
  }

  async #send(request) {
    const message = encode({ episode: this.#name, ...request });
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

function accepted(reply) {
  if (reply.error) throw Object.assign(new Error(reply.error.message), { code: reply.error.code });
  return reply;
}
