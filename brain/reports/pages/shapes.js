// A drawing for any game, of the points and grids that its features' names reveal.

const TRAIL_STEPS = 40;
const NAMED_POINTS = 12;
const AXES = [["x", "y"], ["X", "Y"], ["lon", "lat"], ["longitude", "latitude"], ["0", "1"]];
const shapeSeries = palette();

// Each as its name and the names of its two features: pos.x and pos.y, or the pair pos.0 and pos.1.
function pointsIn(percept) {
  return Object.keys(percept).flatMap((x) => {
    const [, stem = "", axis] = x.match(/^(.*[._ ])?([^._ ]+)$/s) ?? [];
    const other = AXES.find(([first]) => first === axis)?.[1];
    const y = stem + other;
    const isLonger = axis === "0" && `${stem}2` in percept;
    if (!other || isLonger || typeof percept[x] !== "number" || typeof percept[y] !== "number") return [];
    return [{ name: stem.slice(0, -1), x, y }];
  });
}

// The largest, as rows of cells: map.3.4, with any fields of a cell joined, or equally long lines of text.
function gridIn(percept) {
  const grids = new Map();
  for (const [feature, value] of Object.entries(percept)) {
    const [, name, row, column] = feature.match(/^(.+?)\.(\d{1,3})(?:\.(\d{1,3})(?:\..+)?)?$/s) ?? [];
    if (!name || (column === undefined && typeof value !== "string")) continue;
    if (!grids.has(name)) grids.set(name, []);
    const rows = grids.get(name);
    if (column === undefined) rows[row] = [...value];
    else (rows[row] ??= [])[column] = [rows[row][column], shown(value)].filter(Boolean).join(",");
  }
  const isGrid = (rows) => rows.length > 2 && [...rows].every((row) => row?.length > 2 && row.length === rows[0].length);
  const cells = (rows) => rows.length * rows[0].length;
  return [...grids.values()].filter(isGrid).sort((a, b) => cells(b) - cells(a))[0];
}

// A grid and points may not share their coordinates, so each gets a part of the stage.
function drawShapes(canvas, steps, now, tracks) {
  const width = canvas.clientWidth;
  const height = matchMedia("(max-width: 900px)").matches ? 300 : canvas.clientHeight;
  const pen = sharpPen(canvas, width, height);
  const [grid, points] = [gridIn(steps[now].percept), pointsIn(steps[now].percept)];
  const gridWidth = grid ? width * (points.length ? 0.6 : 1) : 0;
  if (grid) drawGrid(pen, grid, gridWidth, height);
  pen.translate(gridWidth, 0);
  const trail = steps.slice(Math.max(0, now - TRAIL_STEPS), now + 1);
  if (points.length) drawPoints(pen, points, trail, tracks, width - gridWidth, height);
}

function drawGrid(pen, rows, width, height) {
  const side = Math.min(width / rows[0].length, height / rows.length);
  const [left, top] = [(width - side * rows[0].length) / 2, (height - side * rows.length) / 2];
  const levels = [...new Set(rows.flat())].map(Number);
  const [low, high] = [Math.min(...levels), Math.max(...levels)];
  const isShaded = levels.length > SERIES && high > low;
  pen.textAlign = "center";
  rows.forEach((row, y) => row.forEach((cell, x) => {
    pen.globalAlpha = isShaded ? 0.1 + (0.7 * (cell - low)) / (high - low) : 0.45;
    pen.fillStyle = colour(isShaded ? "accent" : shapeSeries(/^(0|false|–|[. ])$/.test(cell) ? null : cell));
    pen.fillRect(left + x * side + 0.5, top + y * side + 0.5, side - 1, side - 1);
    pen.globalAlpha = 1;
    pen.fillStyle = colour("ink");
    if (side > 14 && pen.measureText(cell).width < side) pen.fillText(cell, left + (x + 0.5) * side, top + (y + 0.5) * side);
  }));
}

function drawPoints(pen, points, trail, tracks, width, height) {
  const MARGIN = 26;
  const [across, up] = ["x", "y"].map((axis) => {
    const ranges = tracks.points.map((point) => tracks.range(point[axis]));
    const low = Math.min(...ranges.map((each) => each.low));
    const high = Math.max(...ranges.map((each) => each.high));
    return { low, high, middle: (low + high) / 2, span: high - low };
  });
  const fits = [(width - 2 * MARGIN) / across.span, (height - 2 * MARGIN) / up.span].filter(Number.isFinite);
  const scale = fits.length ? Math.min(...fits) : 1;
  const place = (x, y) => [width / 2 + (x - across.middle) * scale, height / 2 - (y - up.middle) * scale];

  pen.strokeStyle = colour("line");
  pen.strokeRect(...place(across.low, up.high), across.span * scale, up.span * scale);
  pen.fillStyle = colour("faint");
  pen.textAlign = "center";
  const [x, y] = [across, up].map(({ low, high }) => [low, high].map((end) => Number(end.toPrecision(5))).join(" to "));
  pen.fillText(`across ${x}, up ${y}`, width / 2, height - 9, width);
  for (const { name, x, y } of points) {
    const kind = name.replace(/\.[^.]*\d[^.]*/g, "");
    pen.strokeStyle = pen.fillStyle = colour(shapeSeries(kind));
    // An item of a list may be another one at the next step, so it leaves no trail.
    const path = (kind === name ? trail : trail.slice(-1))
      .filter(({ percept }) => typeof percept[x] === "number" && typeof percept[y] === "number")
      .map(({ percept }) => place(percept[x], percept[y]));
    pen.beginPath();
    path.forEach((at) => pen.lineTo(...at));
    pen.stroke();
    const [atX, atY] = path.at(-1);
    pen.beginPath();
    pen.arc(atX, atY, 6, 0, 2 * Math.PI);
    pen.fill();
    pen.fillStyle = colour("ink");
    pen.textAlign = atX > width / 2 ? "right" : "left";
    if (points.length <= NAMED_POINTS) pen.fillText(name, atX + (atX > width / 2 ? -10 : 10), atY);
  }
}
