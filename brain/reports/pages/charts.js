// The player's own drawings: the timeline of actions, and plots for a game without a drawing.

const SERIES = 8;
const PLOTTED_FEATURES = 40;
const PLOTTED_STEPS = 120;
const SCALE_WIDTH = 58;

const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);

function shown(value) {
  if (value === null || value === undefined) return "–";
  if (typeof value !== "number" || Number.isInteger(value)) return String(value);
  return String(Math.abs(value) >= 1e4 ? Math.round(value) : Number(value.toPrecision(4)));
}

// A context that counts in CSS pixels and is sharp on any screen.
function sharpPen(canvas, width, height) {
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "12px system-ui, sans-serif";
  pen.textBaseline = "middle";
  return pen;
}

// Colours go to actions in the order in which they are first met, on the whole page.
const actionPlaces = new Map();
function actionSeries(name) {
  if (name === null) return "line";
  if (!actionPlaces.has(name)) actionPlaces.set(name, actionPlaces.size);
  return `series-${actionPlaces.get(name) % SERIES}`;
}

// Calls `paint(value, start, length)` once for each stretch of equal values.
function eachStretch(values, paint) {
  for (let start = 0, stop = 1; start < values.length; stop++) {
    if (stop < values.length && values[stop] === values[start]) continue;
    paint(values[start], start, stop - start);
    start = stop;
  }
}

function paintActions(pen, steps, left, top, stepWidth, height) {
  const colours = new Map();
  eachStretch(steps.map((step) => step.action), (action, start, length) => {
    if (!colours.has(action)) colours.set(action, colour(actionSeries(action)));
    pen.fillStyle = colours.get(action);
    pen.fillRect(left + start * stepWidth, top, length * stepWidth + 0.3, height);
  });
  pen.fillStyle = colour("bad");
  eachStretch(steps.map((step) => step.model?.differs), (differs, start, length) => {
    if (differs) pen.fillRect(left + start * stepWidth, top + height + 2, Math.max(length * stepWidth, 1.5), 9);
  });
}

function drawTimeline(canvas, steps) {
  const pen = sharpPen(canvas, canvas.clientWidth, canvas.clientHeight);
  paintActions(pen, steps, 0, 0, canvas.clientWidth / steps.length, 12);
}

// What is plotted: each parameter and feature, with its range or its words in the episode so far.
function tracksOf(episode) {
  const tracks = (episode.tracks ??= new Map());
  for (const step of episode.steps.slice(episode.tracked ?? 0)) {
    for (const part of ["params", "percept"]) {
      for (const [name, value] of Object.entries(step[part] ?? {})) {
        const key = `${part} ${name}`;
        if (!tracks.has(key) && tracks.size < PLOTTED_FEATURES) {
          tracks.set(key, { part, name, low: Infinity, high: -Infinity, words: new Map() });
        }
        const track = tracks.get(key);
        if (!track || value === null) continue;
        if (typeof value === "number") {
          [track.low, track.high] = [Math.min(track.low, value), Math.max(track.high, value)];
        } else if (!track.words.has(value)) track.words.set(value, track.words.size);
      }
    }
  }
  episode.tracked = episode.steps.length;
  return [...tracks.values()].sort((a, b) => a.part.localeCompare(b.part));
}

const valueAt = (step, { part, name }) => (Object.hasOwn(step[part] ?? {}, name) ? step[part][name] : null);

function plotNumbers(pen, track, values, { left, top, stepWidth, height }) {
  const { low, high } = track;
  const heightOf = (value) => top + height * (high > low ? (high - value) / (high - low) : 0.5);
  pen.beginPath();
  values.forEach((value, at) => {
    if (typeof value !== "number") return;
    pen[typeof values[at - 1] === "number" ? "lineTo" : "moveTo"](left + at * stepWidth, heightOf(value));
    pen.lineTo(left + (at + 1) * stepWidth, heightOf(value));
  });
  pen.strokeStyle = colour(track.part === "params" ? "series-1" : "accent");
  pen.lineWidth = 1.5;
  pen.stroke();
  if (!(high > low)) return;
  pen.fillStyle = colour("faint");
  for (const end of [low, high]) {
    pen.fillText(shown(end), left + values.length * stepWidth + 6, heightOf(end), SCALE_WIDTH - 6);
  }
}

function plotWords(pen, track, values, { left, top, stepWidth, height }) {
  const [middle, ink] = [top + height / 2, colour("ink")];
  eachStretch(values, (word, start, length) => {
    if (!track.words.has(word)) return;
    const [x, width] = [left + start * stepWidth, length * stepWidth];
    pen.globalAlpha = 0.4;
    pen.fillStyle = colour(`series-${track.words.get(word) % SERIES}`);
    pen.fillRect(x, middle - 11, width, 22);
    pen.globalAlpha = 1;
    pen.fillStyle = ink;
    if (pen.measureText(word).width + 8 < width) pen.fillText(word, x + 4, middle);
  });
}

function drawPlots(canvas, episode, now) {
  const tracks = tracksOf(episode);
  const room = canvas.parentElement.clientHeight - 26;
  const top = 34;
  const rowHeight = Math.max(44, Math.min(130, (room - top) / Math.max(tracks.length, 1)));
  const height = Math.floor(top + rowHeight * tracks.length);
  canvas.style.height = `${height}px`;
  const width = canvas.clientWidth;
  const pen = sharpPen(canvas, width, height);
  const [ink, faint, line] = ["ink", "faint", "line"].map(colour);

  const count = Math.min(PLOTTED_STEPS, episode.steps.length);
  const first = Math.max(0, Math.min(now - PLOTTED_STEPS / 2, episode.steps.length - count));
  const steps = episode.steps.slice(first, first + count);
  const left = Math.min(150, width / 3);
  const stepWidth = (width - left - SCALE_WIDTH) / count;
  const label = (text, y, fill) => {
    pen.fillStyle = fill;
    pen.fillText(text.length > 24 ? `${text.slice(0, 23)}…` : text, 0, y, left - 10);
  };

  label("action", 8, faint);
  paintActions(pen, steps, left, 0, stepWidth, 16);
  tracks.forEach((track, row) => {
    const y = top + row * rowHeight;
    pen.fillStyle = line;
    pen.fillRect(0, y, width, 1);
    label(track.name, y + rowHeight / 2 - 8, faint);
    label(shown(valueAt(episode.steps[now], track)), y + rowHeight / 2 + 9, ink);
    const values = steps.map((step) => valueAt(step, track));
    const box = { left, top: y + 10, stepWidth, height: rowHeight - 20 };
    plotWords(pen, track, values, box);
    plotNumbers(pen, track, values, box);
  });
  pen.globalAlpha = 0.14;
  pen.fillStyle = ink;
  pen.fillRect(left + (now - first) * stepWidth, 0, stepWidth, height);
}
