// What the page's own drawings share, and the timeline of actions.

const SERIES = 8;

const $ = (id) => document.getElementById(id);
const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);
const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const shown = (value) => String(value ?? "–");
const rounded = (value) => (typeof value === "number" ? Number(value.toPrecision(7)) : value);
const differs = (step) => Boolean(step.model?.differs ?? step.differs);

// A user's text only ever goes into the page as text.
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

// A context that counts in CSS pixels and is sharp on any screen.
function sharpPen(canvas, width = canvas.clientWidth, height = canvas.clientHeight) {
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "12px system-ui, sans-serif";
  pen.textBaseline = "middle";
  return pen;
}

// Gives colours to values in the order in which they are first met.
function palette() {
  const places = new Map();
  return (value) => {
    if (value === null) return "line";
    if (!places.has(value)) places.set(value, places.size);
    return `series-${places.get(value) % SERIES}`;
  };
}
const actionSeries = palette();

// Calls `paint(value, start, length)` once for each stretch of equal values.
function eachStretch(values, paint) {
  for (let start = 0, stop = 1; start < values.length; stop++) {
    if (stop < values.length && values[stop] === values[start]) continue;
    paint(values[start], start, stop - start);
    start = stop;
  }
}

function paintActions(pen, steps, stepWidth, height) {
  const colours = new Map();
  eachStretch(steps.map((step) => step.action), (action, start, length) => {
    if (!colours.has(action)) colours.set(action, colour(actionSeries(action)));
    pen.fillStyle = colours.get(action);
    pen.fillRect(start * stepWidth, 0, length * stepWidth + 0.3, height);
  });
  pen.fillStyle = colour("bad");
  eachStretch(steps.map(differs), (marked, start, length) => {
    if (marked) pen.fillRect(start * stepWidth, height + 2, Math.max(length * stepWidth, 1.5), 9);
  });
}

function drawTimeline(canvas, steps) {
  paintActions(sharpPen(canvas), steps, canvas.clientWidth / steps.length, 12);
}
