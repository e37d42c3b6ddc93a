function draw(canvas, step, meta) {
  const floors = meta.floors ?? 8;
  canvas.width = 600;
  canvas.height = 120 * floors;
  const pen = canvas.getContext("2d");
  for (let floor = 0; floor < floors; floor++) {
    const top = canvas.height - 120 * (floor + 1);
    pen.fillStyle = floor === step.scene?.floor ? "royalblue" : "gainsboro";
    pen.fillRect(160, top + 6, 180, 108);
    pen.fillStyle = step.scene?.calls.includes(floor) ? "darkorange" : "gainsboro";
    pen.fillRect(400, top + 36, 48, 48);
  }
}
