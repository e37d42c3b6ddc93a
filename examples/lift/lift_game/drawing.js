function draw(canvas, step, meta) {
  const floors = meta.floors ?? 8;
  canvas.width = 200;
  canvas.height = 40 * floors;
  const pen = canvas.getContext("2d");
  for (let floor = 0; floor < floors; floor++) {
    const top = canvas.height - 40 * (floor + 1);
    pen.fillStyle = floor === step.scene?.floor ? "royalblue" : "gainsboro";
    pen.fillRect(40, top + 2, 60, 36);
    pen.fillStyle = step.scene?.calls.includes(floor) ? "darkorange" : "gainsboro";
    pen.fillRect(120, top + 12, 16, 16);
  }
}
