// The pitch as the recorded player has it: its team attacks to the right, whichever side it is on.
// A scene holds either the true `ball` and `players`, or only the players that were `seen`.
function draw(canvas, step, meta, { metas = [] } = {}) {
  const narrow = canvas.clientWidth < 560;
  const SCALE = 14, LETTERS = narrow ? 64 : 36, BANNER = 3.2 * LETTERS, LENGTH = 120, WIDTH = 82;
  const COLOURS = { 1: "#ffd43b", "-1": "#e64980", 0: "#adb5bd" };
  const percept = step.percept || {}, scene = step.scene || {}, params = step.params || {};
  const known = (...values) => values.every(Number.isFinite);
  const radians = (degrees) => (degrees * Math.PI) / 180;
  const from = ([x, y, facing], distance, direction) => [
    x + distance * Math.cos(radians(facing + direction)),
    y + distance * Math.sin(radians(facing + direction)),
  ];
  meta = meta || {};

  canvas.width = LENGTH * SCALE;
  canvas.height = WIDTH * SCALE + BANNER;
  const pen = canvas.getContext("2d");

  function shape(trace, fill, stroke, width = 0.2) {
    pen.beginPath();
    trace();
    if (fill) { pen.fillStyle = fill; pen.fill(); }
    if (stroke) { pen.strokeStyle = stroke; pen.lineWidth = width; pen.stroke(); }
  }
  const disc = ([x, y], radius, ...style) => shape(() => pen.arc(x, y, radius, 0, 7), ...style);
  const line = ([x, y], [toX, toY], colour, width) =>
    shape(() => { pen.moveTo(x, y); pen.lineTo(toX, toY); }, null, colour, width);

  function markings() {
    const chalk = "rgba(255, 255, 255, 0.8)";
    for (let x = -52.5; x < 52.5; x += 15) shape(() => pen.rect(x, -34, 7.5, 68), "#2f9444");
    shape(() => pen.rect(-52.5, -34, 105, 68), null, chalk);
    line([0, -34], [0, 34], chalk);
    disc([0, 0], 9.15, null, chalk);
    for (const end of [-1, 1]) {
      shape(() => pen.rect(end * 36, -20.16, end * 16.5, 40.32), null, chalk);
      shape(() => pen.rect(end * 47, -9.16, end * 5.5, 18.32), null, chalk);
      shape(() => pen.rect(end * 52.5, -7.01, end * 2.4, 14.02), COLOURS[-end], chalk);
    }
  }

  function viewCone(me) {
    const angles = meta.synch_see ? { narrow: 60, normal: 120 } : { narrow: 45, normal: 90 };
    const half = (meta.view === "wide" ? 180 : angles[meta.view] || angles.normal) / 2;
    const gaze = me[2] + (percept.head_angle || 0);
    shape(() => {
      pen.moveTo(me[0], me[1]);
      pen.arc(me[0], me[1], 130, radians(gaze - half), radians(gaze + half));
    }, "rgba(255, 255, 255, 0.13)");
  }

  function player(pose, team, isMe) {
    disc(pose, 1.5, COLOURS[team], isMe ? "#fff" : "#212529", isMe ? 0.45 : 0.15);
    if (known(pose[2])) line(from(pose, 1.5, 0), from(pose, 2.7, 0), "#212529", 0.35);
    pen.fillStyle = "#212529";
    pen.fillText((isMe ? meta.number : pose[4]) ?? "", pose[0], pose[1] + 0.1);
  }

  // Where the landmarks did not place the player, its view is drawn on grass without markings.
  const truly = (scene.players || []).find((each) => each[3] === 1 && each[4] === meta.number);
  const sensed = [percept.x, percept.y, percept.facing];
  const placed = truly || (known(...sensed) ? sensed : null);
  const me = placed || [0, 0, 0];

  pen.fillStyle = "#2b8a3e";
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.save();
  pen.translate(canvas.width / 2, BANNER + (WIDTH * SCALE) / 2);
  pen.scale(SCALE, SCALE);
  pen.font = "bold 2px system-ui, sans-serif";
  pen.textAlign = "center";
  pen.textBaseline = "middle";
  if (placed) markings();
  viewCone(me);
  for (const each of scene.players || []) if (each !== truly) player(each, each[3]);
  for (const [distance, direction, team] of scene.seen || []) player(from(me, distance, direction), team);
  const spot = (name) => {
    const measures = [percept[`${name}_distance`], percept[`${name}_direction`]];
    return known(...measures) ? from(me, ...measures) : null;
  };
  for (const [name, team] of [["own_goal", 1], ["opponent_goal", -1]]) {
    const goal = spot(name);
    if (goal && !placed) shape(() => pen.rect(goal[0] - 2, goal[1] - 2, 4, 4), COLOURS[team], "#fff");
  }
  if (step.action === "kick" && known(params.direction)) {
    line(me, from(me, 14, params.direction), "#ff922b", 0.5);
  }
  player(me, 1, true);
  const ball = scene.ball || spot("ball");
  if (ball) disc(ball, 0.8, "#fff", "#212529");
  pen.restore();

  pen.fillStyle = "#212529";
  pen.fillRect(0, 0, canvas.width, BANNER);
  pen.fillStyle = "#fff";
  pen.textAlign = "center";
  pen.textBaseline = "middle";
  const view = truly ? "" : placed ? "as the player sees it" : "as seen, place unknown";
  const clock = known(scene.time) ? `cycle ${scene.time}` : "";
  const mode = String(percept.play_mode ?? "").replaceAll("_", " ");
  const opponent = metas.find((each) => each.team !== meta.team)?.team ?? "opponent";
  const score = [meta.team, (scene.score || []).join(" : "), opponent];
  pen.font = `bold ${LETTERS}px system-ui, sans-serif`;
  pen.fillText(score.filter(Boolean).join("  "), canvas.width / 2, LETTERS, canvas.width);
  pen.font = `${0.9 * LETTERS}px system-ui, sans-serif`;
  pen.fillText([clock, mode, view].filter(Boolean).join(" · "), canvas.width / 2, 2.3 * LETTERS, canvas.width);
}

draw.together = {
  title: (metas) => [...new Set(metas.map((meta) => meta.team ?? "A match"))].join(" v "),
  player: (meta) => [meta.team, meta.number].join(" ").trim(),
  moment: (step) => step.scene?.time ?? 0,
  mark(step, before) {
    const [score, earlier] = [step, before].map((each) => each.scene?.score?.join(":"));
    return earlier && score !== earlier && score;
  },
};
