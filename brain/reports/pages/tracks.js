// A row for each register, parameter and feature: its value now, and a plot under the actions'.

const LISTED_TRACKS = 300;
const PLOTTED_STEPS = 120;

const PARTS = {
  memory: (step) => step.model?.memory,
  params: (step) => step.params,
  percept: (step) => step.percept,
};

// A register comes in words, and is plotted as a number where it spells one.
function valueAt(step, { part, name }) {
  const values = PARTS[part](step) ?? {};
  const value = Object.hasOwn(values, name) ? values[name] : null;
  return part === "memory" && value && Number.isFinite(Number(value)) ? Number(value) : value;
}

class Tracks {
  #tracks = new Map();
  #surveyed = new WeakSet();
  #listed = [];
  #points = new Map();
  #hasGrid = false;

  // Takes in each one's range, and the shapes among the features.
  survey(steps) {
    for (const step of steps) {
      if (this.#surveyed.has(step)) continue;
      this.#surveyed.add(step);
      let isNew = false;
      for (const [part, of] of Object.entries(PARTS)) {
        for (const name of Object.keys(of(step) ?? {})) isNew = this.#widen(part, name, step) || isNew;
      }
      if (!isNew) continue;
      for (const point of pointsIn(step.percept)) this.#points.set(point.x, point);
      this.#hasGrid ||= Boolean(gridIn(step.percept));
    }
    this.list();
  }

  // True if this is the first value that the track has had.
  #widen(part, name, step) {
    const key = `${part} ${name}`;
    if (!this.#tracks.has(key)) this.#tracks.set(key, { part, name, low: Infinity, high: -Infinity });
    const track = this.#tracks.get(key);
    const value = valueAt(step, track);
    if (typeof value === "number") [track.low, track.high] = [Math.min(track.low, value), Math.max(track.high, value)];
    const isFirst = value !== null && !track.observed;
    track.observed ||= isFirst;
    return isFirst;
  }

  get points() {
    return [...this.#points.values()];
  }

  get shaped() {
    return this.#hasGrid || this.#points.size > 0;
  }

  range(feature) {
    return this.#tracks.get(`percept ${feature}`);
  }

  list() {
    const sought = $("search").value.trim().toLowerCase();
    const found = [...this.#tracks.values()].filter(({ name }) => name.toLowerCase().includes(sought));
    this.#listed = found.sort((a, b) => a.part.localeCompare(b.part)).slice(0, LISTED_TRACKS);
    $("percept").replaceChildren(...this.#listed.map((track) => (track.row ??= trackRow(track))));
    const more = found.length - this.#listed.length;
    $("unlisted").textContent = more ? `Search to see the other ${counted(more, "feature")}.` : "";
  }

  draw(all, now) {
    const count = Math.min(PLOTTED_STEPS, all.length);
    const first = Math.max(0, Math.min(now - PLOTTED_STEPS / 2, all.length - count));
    const steps = all.slice(first, first + count);
    const plot = (row, paint) => {
      const canvas = row.lastElementChild;
      const [pen, stepWidth, height] = [sharpPen(canvas), canvas.clientWidth / count, canvas.clientHeight];
      paint(pen, stepWidth, height);
      pen.globalAlpha = 0.25;
      pen.fillStyle = colour("ink");
      pen.fillRect((now - first) * stepWidth, 0, stepWidth, height);
    };

    $("actions").children[1].textContent = shown(all[now].action);
    for (const track of this.#listed) track.row.children[1].textContent = shown(valueAt(all[now], track));
    plot($("actions"), (pen, stepWidth) => paintActions(pen, steps, stepWidth, 16));
    for (const track of this.#listed.filter(({ row }) => isInSight(row))) {
      const values = steps.map((step) => valueAt(step, track));
      plot(track.row, (...box) => {
        plotWords(track, values, ...box);
        plotNumbers(track, values, ...box);
      });
    }
  }
}

function trackRow({ part, name }) {
  const label = { memory: `${name} (memory)`, params: `${name} (parameter)` }[part] ?? name;
  const row = element("div", element("span", label), element("b"), element("canvas"));
  row.className = "track";
  return row;
}

function isInSight(row) {
  const [own, pane] = [row, $("tracks")].map((each) => each.getBoundingClientRect());
  return own.bottom > pane.top && own.top < pane.bottom;
}

function plotNumbers({ part, low, high, row }, values, pen, stepWidth, height) {
  const heightOf = (value) => 2 + (height - 4) * (high > low ? (high - value) / (high - low) : 0.5);
  pen.beginPath();
  values.forEach((value, at) => {
    if (typeof value !== "number") return;
    pen[typeof values[at - 1] === "number" ? "lineTo" : "moveTo"](at * stepWidth, heightOf(value));
    pen.lineTo((at + 1) * stepWidth, heightOf(value));
  });
  pen.strokeStyle = colour({ memory: "series-3", params: "series-1" }[part] ?? "accent");
  pen.lineWidth = 1.5;
  pen.stroke();
  if (high > low) row.title = `From ${low} to ${high}`;
}

function plotWords(track, values, pen, stepWidth, height) {
  track.series ??= palette();
  eachStretch(values, (word, start, length) => {
    if (word === null || typeof word === "number") return;
    const [x, width] = [start * stepWidth, length * stepWidth];
    pen.globalAlpha = 0.4;
    pen.fillStyle = colour(track.series(word));
    pen.fillRect(x, height / 2 - 10, width, 20);
    pen.globalAlpha = 1;
    pen.fillStyle = colour("ink");
    if (pen.measureText(word).width + 8 < width) pen.fillText(word, x + 4, height / 2);
  });
}
