// The grid, the dirt that is left, and the cleaner pointing along its move.
function draw(canvas, step, meta) {
  const known = Boolean(meta.map && step.scene);
  const rows = known ? meta.map : sensedMap(step.percept);
  const [atX, atY] = known ? step.scene.at : [2, 2];
  const cleaned = known ? BigInt("0x" + step.scene.cleaned) : 0n;
  const across = rows[0].length + 2;
  const down = rows.length + 2;
  const side = Math.max(2, Math.min(112, Math.floor(1040 / Math.max(across, down))));
  canvas.width = across * side;
  canvas.height = down * side;

  const pen = canvas.getContext("2d");
  const disc = (x, y, radius, colour) => {
    pen.fillStyle = colour;
    pen.beginPath();
    pen.arc((x + 1.5) * side, (y + 1.5) * side, radius * side, 0, 2 * Math.PI);
    pen.fill();
  };
  pen.fillStyle = "#475263";
  pen.fillRect(0, 0, canvas.width, canvas.height);
  let place = 0n;
  rows.forEach((row, y) => {
    [...row].forEach((square, x) => {
      if (square === "#") return;
      pen.fillStyle = square === "?" ? "#a9b0bb" : (x + y) % 2 ? "#f3efe6" : "#e9e4d8";
      pen.fillRect((x + 1) * side, (y + 1) * side, side, side);
      if (square !== "*") return;
      const gone = (cleaned >> place++) & 1n;
      disc(x, y, gone ? 0.1 : 0.26, gone ? "#cfc6b2" : "#9a5b22");
    });
  });

  disc(atX, atY, 0.42, "#1f6fd0");
  const quarterTurns = ["right", "down", "left", "up"].indexOf(step.action);
  if (quarterTurns < 0) return;
  pen.translate((atX + 1.5) * side, (atY + 1.5) * side);
  pen.rotate((quarterTurns * Math.PI) / 2);
  pen.fillStyle = "#fff";
  pen.beginPath();
  pen.moveTo(0.3 * side, 0);
  pen.lineTo(-0.12 * side, 0.2 * side);
  pen.lineTo(-0.12 * side, -0.2 * side);
  pen.fill();

  // Without a scene, as much of the map as the percept tells: ? is out of sight.
  function sensedMap(percept) {
    const grid = Array.from({ length: 5 }, () => Array(5).fill("?"));
    grid[2][2] = ".";
    const looks = { north: [0, -1], east: [1, 0], south: [0, 1], west: [-1, 0] };
    for (const [name, [dx, dy]] of Object.entries(looks)) {
      const distance = percept[name + "_distance"];
      if (distance !== 1 && distance !== 2) continue;
      grid[2 + dy][2 + dx] = ".";
      grid[2 + dy * distance][2 + dx * distance] = percept[name + "_object"] === 2 ? "*" : "#";
    }
    return grid.map((row) => row.join(""));
  }
}
