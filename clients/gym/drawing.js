// CartPole and Pendulum from their percepts. Any other environment is left to the page.
function draw(canvas, step, meta) {
  const pen = canvas.getContext("2d");
  const percept = step.percept;

  // Three pixels to a unit, so that it stays sharp when the page enlarges it.
  const blank = (height) => {
    canvas.width = 3 * 560;
    canvas.height = 3 * height;
    pen.scale(3, 3);
    pen.fillStyle = "#f3efe6";
    pen.fillRect(0, 0, 560, height);
    pen.lineCap = "round";
  };
  const line = (x, y, toX, toY, width, colour) => {
    pen.strokeStyle = colour;
    pen.lineWidth = width;
    pen.beginPath();
    pen.moveTo(x, y);
    pen.lineTo(toX, toY);
    pen.stroke();
  };
  const arrow = (x, y, length) => {
    if (Math.abs(length) < 14) return;
    const back = -9 * Math.sign(length);
    line(x, y, x + length, y, 4, "#d1342f");
    for (const side of [-1, 1]) line(x + length, y, x + length + back, y + side * back, 4, "#d1342f");
  };

  function cartPole() {
    blank(320);
    const x = 280 + percept.position * 105;
    line(28, 250, 532, 250, 3, "#475263");
    pen.fillStyle = "#1f6fd0";
    pen.fillRect(x - 32, 220, 64, 30);
    line(x, 222, x + 150 * Math.sin(percept.angle), 222 - 150 * Math.cos(percept.angle), 9, "#9a5b22");
    if (step.action !== null) arrow(x, 278, String(step.action) === "1" ? 44 : -44);
  }

  function pendulum() {
    blank(320);
    pen.translate(280, 160);
    pen.rotate(-Math.atan2(percept.sin, percept.cos));
    line(0, 0, 0, -125, 16, "#9a5b22");
    line(0, 0, 0, 0.1, 8, "#475263");
    arrow(0, -125, -26 * (step.params?.torque ?? 0));
  }

  if ("position" in percept && "angle" in percept) cartPole();
  else if ("cos" in percept && "sin" in percept) pendulum();
  else return false;
}
