// The controls, and the panels beside the drawing. A user's text only ever goes to textContent.

const LISTED_FEATURES = 200;
const LISTED_ACTIONS = 16;
const SHOWN_FACTS = 4;

const $ = (id) => document.getElementById(id);
const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

function actionText(taken) {
  if (!taken || taken.action === null) return "nothing";
  const params = Object.entries(taken.params ?? {}).sort().map(([key, value]) => `${key} ${shown(value)}`);
  return params.length ? `${taken.action} · ${params.join(", ")}` : taken.action;
}

const player = {
  episodes: [], // each a function that gives {meta, steps, open}
  episode: null,
  now: 0,
  playing: false,
  clock: 0,
  onEnd: () => player.play(false),

  add(label, load) {
    this.episodes.push(load);
    $("episodes").add(new Option(label));
  },

  choose(place) {
    $("episodes").selectedIndex = place;
    this.episode = this.episodes[place]();
    const facts = Object.entries(this.episode.meta).filter(([, value]) => typeof value !== "object");
    const about = facts.map(([key, value]) => `${key} ${value}`.slice(0, 60));
    $("about").textContent = about.slice(0, SHOWN_FACTS).join(" · ");
    $("about").title = about.join("\n");
    this.now = 0;
    this.survey();
  },

  // What depends on the whole episode, as opposed to one step.
  survey() {
    const { steps } = this.episode;
    $("slider").max = Math.max(steps.length - 1, 0);
    drawTimeline($("timeline"), steps);
    const names = [...new Set(steps.map((step) => step.action))].filter((name) => name !== null);
    const entries = names.length > LISTED_ACTIONS ? [] : names.map((name) => [name, actionSeries(name)]);
    if (!$("judged").hidden) {
      const differences = steps.filter((step) => step.model?.differs).length;
      $("status").textContent = `${counted(differences, "disagreement")} in ${counted(steps.length, "step")}`;
      $("next-difference").hidden = false;
      $("next-difference").disabled = !differences;
      entries.push(["the model disagrees", "bad"]);
    }
    $("legend").replaceChildren(...entries.map(([text, series]) => legendEntry(text, series)));
    this.go(this.now);
  },

  go(number) {
    const steps = this.episode?.steps ?? [];
    if (!steps.length) return;
    this.now = Math.max(0, Math.min(number, steps.length - 1));
    $("slider").value = this.now;
    $("position").textContent = `step ${this.now} of ${steps.length - 1}`;
    drawStage(this.episode, this.now);
    describe(steps[this.now]);
  },

  play(on) {
    if (on && this.atEnd() && !this.episode.open) this.go(0);
    this.playing = on;
    this.clock = performance.now();
    $("play").textContent = on ? "Pause" : "Play";
  },

  atEnd() {
    return this.episode !== null && this.now >= this.episode.steps.length - 1;
  },

  // Steps are due by the clock, so a slow drawing skips some and the pace holds.
  tick(time) {
    requestAnimationFrame((next) => this.tick(next));
    if (!this.playing || !this.episode) return;
    const period = 1000 / $("speed").value;
    this.clock = Math.max(this.clock, time - Math.max(period, 250)); // a hidden tab gets no frames
    const due = Math.floor((time - this.clock) / period);
    if (due < 1) return;
    this.clock += due * period;
    if (!this.atEnd()) this.go(this.now + due);
    else if (!this.episode.open) this.onEnd();
  },

  jump(number) {
    this.play(false);
    this.go(number);
  },

  nextDifference() {
    const differs = (step) => step.model?.differs;
    const later = this.episode.steps.findIndex((step, at) => at > this.now && differs(step));
    const place = later < 0 ? this.episode.steps.findIndex(differs) : later;
    if (place >= 0) this.jump(place);
  },
};

function legendEntry(text, series) {
  const entry = document.createElement("span");
  const swatch = entry.appendChild(document.createElement("span"));
  swatch.className = "swatch";
  swatch.style.background = `var(--${series})`;
  entry.append(text);
  return entry;
}

function drawStage(episode, now) {
  let draw = episode.undrawable ? undefined : drawings.get(episode.meta.client);
  try {
    draw?.($("scene"), episode.steps[now], episode.meta);
  } catch (error) {
    console.warn("The client's drawing failed, so the features are plotted instead.", error);
    [episode.undrawable, draw] = [true, undefined];
  }
  $("scene").hidden = !draw;
  $("plots").hidden = Boolean(draw);
  if (!draw) drawPlots($("plots"), episode, now);
}

function describe(step) {
  $("actor").textContent = step.by === "model" ? "Played by a model" : "Expert";
  $("action").textContent = actionText(step);
  const remarks = Object.entries(step.tags ?? {}).map(([key, value]) => `${key} ${value}`);
  if (step.intended) remarks.push(`it chose ${actionText(step.intended)}`);
  if (step.expert) remarks.push(`the expert would: ${actionText(step.expert)}`);
  if (step.legal) remarks.push(`${step.legal.length} legal`);
  $("remarks").textContent = remarks.join(" · ");

  const { model } = step;
  $("judged").classList.toggle("differs", Boolean(model?.differs));
  $("verdict").textContent = !model ? "" : model.differs ? "disagrees" : "agrees";
  $("answer").textContent = model ? actionText(model) : "";
  const chances = (model?.chances ?? []).map(([name, share]) => `${name} ${Math.round(100 * share)}%`);
  $("chances").textContent = chances.join(" · ");
  $("reason").textContent = model?.reason ?? "";

  const table = $("percept");
  const all = Object.entries(step.percept);
  // In a short list each feature keeps its row. In a long one, blanks would bury the rest.
  if (all.length > 40) all.sort(([, one], [, other]) => (one === null) - (other === null));
  const features = all.slice(0, LISTED_FEATURES);
  while (table.rows.length > features.length) table.deleteRow(-1);
  features.forEach(([name, value], place) => {
    const row = table.rows[place] ?? table.insertRow();
    [name, shown(value)].forEach((text, column) => {
      const cell = row.cells[column] ?? row.insertCell();
      if (cell.textContent !== text) cell.textContent = text;
    });
  });
}

const commands = {
  play: () => player.play(!player.playing),
  back: () => player.jump(player.now - 1),
  forward: () => player.jump(player.now + 1),
  "next-difference": () => player.nextDifference(),
  latest: () => player.go(Infinity),
};
const keys = { " ": "play", ArrowLeft: "back", ArrowRight: "forward", d: "next-difference", End: "latest" };

for (const [id, command] of Object.entries(commands)) $(id).onclick = command;
$("slider").oninput = () => player.jump(Number($("slider").value));
$("episodes").onchange = () => player.choose($("episodes").selectedIndex);
$("timeline").onclick = ({ offsetX, target }) => {
  if (player.episode) player.jump(Math.floor((offsetX / target.clientWidth) * player.episode.steps.length));
};
addEventListener("keydown", (event) => {
  const ownKey = event.target.tagName === "SELECT" || (event.key === " " && event.target.tagName === "BUTTON");
  if (!player.episode || ownKey || event.ctrlKey || event.metaKey || event.altKey || !keys[event.key]) return;
  event.preventDefault();
  commands[keys[event.key]]();
});
addEventListener("resize", () => player.episode && player.survey());
player.tick(0);
