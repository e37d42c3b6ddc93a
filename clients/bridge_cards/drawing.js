// The card table, with the card about to be played marked, and the auction beside or below it.
// Hands that the deciding seat cannot see are pale.
function draw(canvas, step, meta, { steps = [] } = {}) {
  const SEATS = ["North", "East", "South", "West"];
  const SYMBOLS = { S: "♠", H: "♥", D: "♦", C: "♣" };
  const HANDS = [[185, 8], [362, 166], [185, 324], [8, 166]];
  const TRICK = [[256, 172], [306, 208], [256, 244], [206, 208]];
  const MARK = "#ffd54a";
  const narrow = canvas.clientWidth < 560;
  const [WIDTH, HEIGHT] = narrow ? [560, 700] : [800, 476];
  const [LEFT, TOP] = narrow ? [14, 476] : [574, 0]; // of the notes
  canvas.width = 2 * WIDTH;
  canvas.height = 2 * HEIGHT;
  const pen = canvas.getContext("2d");
  pen.scale(2, 2);
  const scene = step.scene;

  const box = (x, y, width, height, colour) => {
    pen.fillStyle = colour;
    pen.beginPath();
    pen.roundRect(x, y, width, height, 6);
    pen.fill();
  };
  const write = (text, x, y, colour, size = 18, weight = 400) => {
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
    write(SEATS[seat] + role, x + 10, y + 24, vulnerable ? "#c2271f" : "#1c2330", 18, 700);
    scene.hands[seat]?.split(".").forEach((ranks, row) => {
      const suit = "SHDC"[row];
      const line = y + 52 + 27 * row;
      const gap = Math.min(18, 152 / ranks.length);
      write(SYMBOLS[suit], x + 10, line, ink(suit), 20);
      [...ranks].forEach((rank, at) => {
        const named = [suit + rank, /\d/.test(rank) && `${suit}x`].includes(step.action);
        if (named && seat === scene.turn) box(x + 30 + gap * at, line - 18, 18, 24, MARK);
        pen.textAlign = "center";
        write(rank, x + 39 + gap * at, line, "#1c2330", 20);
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
    const [left, top] = narrow ? [320, TOP + 32] : [LEFT, 200];
    const rise = Math.min(27, (HEIGHT - top - 20) / Math.ceil(calls.length / 4));
    SEATS.forEach((name, seat) => write(name[0], left + 56 * seat, top, "#5a6472", 18, 700));
    calls.forEach((call, at) => {
      const [x, y] = [left + 56 * (at % 4), top + 28 + rise * Math.floor(at / 4)];
      if (!scene.contract && at === calls.length - 1) box(x - 5, y - 19, 52, 26, MARK);
      write(String(call ?? "").replace(/[SHDC]$/, (suit) => SYMBOLS[suit]), x, y, ink(call));
    });
  }

  box(0, 0, WIDTH, HEIGHT, "#f3efe6");
  box(0, 0, 560, 476, "#1f6b45");
  if (!scene) {
    write(`${step.action ?? ""}`, 250, 250, "#fffdf7", 32, 700);
    return;
  }
  write(`Board ${meta.board ?? "?"}`, LEFT, TOP + 32, "#1c2330", 19, 700);
  write(`Vulnerable: ${meta.vulnerable ?? "?"}`, LEFT, TOP + 58, "#5a6472");
  drawAuction();
  const dummy = scene.contract ? scene.declarer ^ 2 : undefined;
  SEATS.forEach((_, seat) => drawHand(seat, dummy));
  if (!scene.contract) return;

  write(`${scene.contract} by ${SEATS[scene.declarer]}`, 10, 32, "#fffdf7", 20, 700);
  write(`NS ${scene.tricks[0]}, EW ${scene.tricks[1]}`, 10, 58, "#fffdf7");
  const finished = scene.played.length - (scene.played.length % 4);
  for (const [seat, name] of scene.played.slice(finished)) drawCard(seat, name, "#fffdf7");
  if (step.action) drawCard(scene.turn, step.action, MARK);
  const lead = steps.find((each) => each.scene?.played?.length === 0)?.action;
  if (lead) write(`Lead: ${SYMBOLS[lead[0]] ?? ""}${lead.slice(1)}`, LEFT, TOP + 84, "#5a6472");
  if (finished) write("The trick before", LEFT, TOP + 122, "#5a6472", 18, 700);
  scene.played.slice(0, finished).forEach(([seat, name], at) => {
    write(`${SEATS[seat][0]}${SYMBOLS[name[0]]}${name[1]}`, LEFT + 56 * at, TOP + 148, ink(name));
  });
}

draw.together = {
  takesTurns: true,
  game: (name) => name.match(/^(.*)-[NESW]$/)?.[1], // two tables may play one deal
  title: ([meta]) => `Board ${meta.board ?? "?"}`,
  player: (meta) => meta.seat,
  moment({ scene }) {
    if (!scene) return 0;
    const calls = scene.calls.split(" ").filter(Boolean).length;
    return calls + (scene.contract ? 4 * (scene.tricks[0] + scene.tricks[1]) + (scene.played.length % 4) : 0);
  },
  mark: (step, before) => !before.scene?.contract && step.scene?.contract,
};
