// The card table, with the card about to be played marked, and the auction beside it.
// Hands that the deciding seat cannot see are pale.
function draw(canvas, step, meta) {
  const SEATS = ["North", "East", "South", "West"];
  const SYMBOLS = { S: "♠", H: "♥", D: "♦", C: "♣" };
  const HANDS = [[225, 14], [436, 228], [225, 442], [14, 228]];
  const TRICK = [[297, 222], [353, 270], [297, 318], [241, 270]];
  const MARK = "#ffd54a";
  canvas.width = 880;
  canvas.height = 600;
  const pen = canvas.getContext("2d");
  const scene = step.scene;

  const box = (x, y, width, height, colour) => {
    pen.fillStyle = colour;
    pen.beginPath();
    pen.roundRect(x, y, width, height, 6);
    pen.fill();
  };
  const write = (text, x, y, colour, size = 17, weight = 400) => {
    pen.font = `${weight} ${size}px system-ui, sans-serif`;
    pen.fillStyle = colour;
    pen.fillText(text, x, y);
    return pen.measureText(text).width;
  };
  const ink = (name) => (/[HD]/.test(name) ? "#c2271f" : "#1c2330");

  function drawHand(seat, dummy) {
    const [x, y] = HANDS[seat];
    const seen = SEATS[seat] === meta.seat || (seat === dummy && scene.played.length > 0);
    if (seat === scene.turn) box(x - 4, y - 4, 198, 152, MARK);
    box(x, y, 190, 144, seen ? "#fffdf7" : "#a9c7b4");
    const role = seat === dummy ? " (dummy)" : seat === scene.declarer ? " (declarer)" : "";
    const vulnerable = ["All", seat % 2 ? "EW" : "NS"].includes(meta.vulnerable);
    write(SEATS[seat] + role, x + 10, y + 24, vulnerable ? "#c2271f" : "#1c2330", 16, 700);
    scene.hands[seat]?.split(".").forEach((ranks, row) => {
      const suit = "SHDC"[row];
      const line = y + 52 + 27 * row;
      const gap = Math.min(18, 152 / ranks.length);
      write(SYMBOLS[suit], x + 10, line, ink(suit), 20);
      [...ranks].forEach((rank, at) => {
        const named = [suit + rank, /\d/.test(rank) && `${suit}x`].includes(step.action);
        if (named && seat === scene.turn) box(x + 30 + gap * at, line - 18, 18, 24, MARK);
        pen.textAlign = "center";
        write(rank, x + 39 + gap * at, line, "#1c2330", 18);
        pen.textAlign = "start";
      });
    });
  }

  function drawCard(seat, name, colour) {
    const [x, y] = TRICK[seat];
    box(x, y, 48, 60, colour);
    write((SYMBOLS[name[0]] ?? "") + name.slice(1), x + 7, y + 38, ink(name), 21, 700);
  }

  function drawAuction() {
    const calls = [...Array(Math.max(SEATS.indexOf(meta.dealer), 0)).fill("")];
    calls.push(...scene.calls.split(" ").filter(Boolean), ...(scene.contract ? [] : [step.action]));
    const rise = Math.min(27, 400 / Math.ceil(calls.length / 4));
    SEATS.forEach((name, seat) => write(name, 654 + 56 * seat, 100, "#5a6472", 14, 700));
    calls.forEach((call, at) => {
      const [x, y] = [654 + 56 * (at % 4), 128 + rise * Math.floor(at / 4)];
      if (!scene.contract && at === calls.length - 1) box(x - 5, y - 19, 52, 26, MARK);
      write(String(call ?? "").replace(/[SHDC]$/, (suit) => SYMBOLS[suit]), x, y, ink(call));
    });
  }

  box(0, 0, 880, 600, "#f3efe6");
  box(0, 0, 640, 600, "#1f6b45");
  if (!scene) {
    write(`${step.action ?? ""}`, 290, 310, "#fffdf7", 32, 700);
    return;
  }
  write(`Board ${meta.board ?? "?"}`, 654, 32, "#1c2330", 19, 700);
  write(`Vulnerable: ${meta.vulnerable ?? "?"}`, 654, 58, "#5a6472", 15);
  drawAuction();
  const dummy = scene.contract ? scene.declarer ^ 2 : undefined;
  SEATS.forEach((_, seat) => drawHand(seat, dummy));
  if (!scene.contract) return;

  write(`${scene.contract} by ${SEATS[scene.declarer]}`, 18, 36, "#fffdf7", 20, 700);
  write(`Tricks: NS ${scene.tricks[0]}, EW ${scene.tricks[1]}`, 18, 62, "#fffdf7");
  const finished = scene.played.length - (scene.played.length % 4);
  for (const [seat, name] of scene.played.slice(finished)) drawCard(seat, name, "#fffdf7");
  if (step.action) drawCard(scene.turn, step.action, MARK);
  if (finished) write("The trick before", 654, 552, "#5a6472", 14, 700);
  scene.played.slice(0, finished).forEach(([seat, name], at) => {
    write(`${SEATS[seat][0]} ${SYMBOLS[name[0]]}${name[1]}`, 654 + 56 * at, 580, ink(name), 16);
  });
}
