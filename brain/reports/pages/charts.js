// The player's own drawings: the timeline of actions, and plots for a game without a drawing.

const SERIES = 8;
const PLOTTED_FEATURES = 40;
const PLOTTED_STEPS = 120;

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

function paintActions(pen, steps, left, top, stepWidth, height) {
  const colours = new Map();
  steps.forEach((step, at) => {
    if (!colours.has(step.action)) colours.set(step.action, colour(actionSeries(step.action)));
    pen.fillStyle = colours.get(step.action);
    pen.fillRect(left + at * stepWidth, top, stepWidth + 0.3, height);
  });
  pen.fillStyle = colour("bad");
  steps.forEach((step, at) => {
    if (step.model?.differs) pen.fillRect(left + at * stepWidth, top + height + 2, Math.max(stepWidth, 1.5), 9);
  });
}

function drawTimeline(canvas, steps) {
  const pen = sharpPen(canvas, canvas.clientWidth, canvas.clientHeight);
  paintActions(pen, steps, 0, 0, canvas.clientWidth / steps.length, 12);
}

// Each feature's range over the episode so far. Text is plotted by its order of appearance.
function scalesOf(episode) {
  const scales = (episode.scales ??= new Map());
  for (const step of episode.steps.slice(episode.scaled ?? 0)) {
    for (const [name, value] of Object.entries(step.percept)) {
      if (!scales.has(name) && scales.size < PLOTTED_FEATURES) {
        scales.set(name, { low: Infinity, high: -Infinity, words: new Map() });
      }
      const scale = scales.get(name);
      if (!scale || value === null) continue;
      if (typeof value === "string" && !scale.words.has(value)) scale.words.set(value, scale.words.size);
      scale.low = Math.min(scale.low, levelOf(value, scale));
      scale.high = Math.max(scale.high, levelOf(value, scale));
    }
  }
  episode.scaled = episode.steps.length;
  return scales;
}

const levelOf = (value, scale) => (typeof value === "string" ? scale.words.get(value) : Number(value));

function drawPlots(canvas, episode, now) {
  const scales = scalesOf(episode);
  const room = canvas.parentElement.clientHeight - 26;
  const top = 34;
  const rowHeight = Math.max(44, Math.min(130, (room - top) / Math.max(scales.size, 1)));
  const height = Math.floor(top + rowHeight * scales.size);
  canvas.style.height = `${height}px`;
  const width = canvas.clientWidth;
  const pen = sharpPen(canvas, width, height);
  const [ink, faint, line, accent] = ["ink", "faint", "line", "accent"].map(colour);

  const count = Math.min(PLOTTED_STEPS, episode.steps.length);
  const first = Math.max(0, Math.min(now - PLOTTED_STEPS / 2, episode.steps.length - count));
  const steps = episode.steps.slice(first, first + count);
  const left = Math.min(150, width / 3);
  const stepWidth = (width - left) / count;
  const label = (text, y, fill) => {
    pen.fillStyle = fill;
    pen.fillText(text.length > 24 ? `${text.slice(0, 23)}…` : text, 0, y, left - 10);
  };

  label("action", 8, faint);
  paintActions(pen, steps, left, 0, stepWidth, 16);
  [...scales].forEach(([name, scale], row) => {
    const y = top + row * rowHeight;
    const heightOf = (value) => {
      const share = scale.high > scale.low ? (levelOf(value, scale) - scale.low) / (scale.high - scale.low) : 0.5;
      return y + rowHeight - 8 - share * (rowHeight - 16);
    };
    pen.fillStyle = line;
    pen.fillRect(0, y, width, 1);
    label(name, y + rowHeight / 2 - 8, faint);
    label(shown(episode.steps[now].percept[name]), y + rowHeight / 2 + 9, ink);
    pen.beginPath();
    let joined = false;
    steps.forEach(({ percept }, at) => {
      const observed = Object.hasOwn(percept, name) && percept[name] !== null;
      if (observed) {
        pen[joined ? "lineTo" : "moveTo"](left + at * stepWidth, heightOf(percept[name]));
        pen.lineTo(left + (at + 1) * stepWidth, heightOf(percept[name]));
      }
      joined = observed;
    });
    pen.strokeStyle = accent;
    pen.lineWidth = 1.5;
    pen.stroke();
  });
  pen.globalAlpha = 0.16;
  pen.fillStyle = ink;
  pen.fillRect(left + (now - first) * stepWidth, 0, stepWidth, height);
}
