// The maze, the robot, and a beam as long as the sonar's noisy reading.
function draw(canvas, step, meta) {
  const known = Boolean(meta.walls && step.scene);
  const size = known ? meta.size : 25;
  const { at, heading } = known ? step.scene : { at: [1, 12], heading: 0 };
  const side = Math.max(1, Math.floor(1144 / (size + 2)));
  canvas.width = canvas.height = (size + 2) * side;

  const pen = canvas.getContext("2d");
  pen.scale(side, side);
  pen.translate(1, 1);
  pen.fillStyle = "#475263";
  pen.fillRect(-1, -1, size + 2, size + 2);
  pen.fillStyle = "#f3efe6";
  pen.fillRect(0, 0, size, size);
  pen.fillStyle = "#475263";
  for (const wall of known ? meta.walls : []) pen.fillRect(...wall);

  pen.translate(at[0] + 0.5, at[1] + 0.5);
  pen.rotate((heading * Math.PI) / 2);
  pen.fillStyle = "rgba(240, 150, 20, 0.6)";
  pen.fillRect(0, -0.2, Number(step.percept.sonar) || 0, 0.4);
  pen.fillStyle = step.percept.touch ? "#d1342f" : "#1f6fd0";
  pen.beginPath();
  pen.moveTo(0.8, 0);
  pen.lineTo(-0.7, 0.7);
  pen.lineTo(-0.7, -0.7);
  pen.fill();
}
