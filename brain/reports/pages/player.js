// The place in the replay, and the controls that move it.

const player = {
  game: null,
  who: 0,
  steps: [],
  tracks: null,
  now: 0,
  playing: false,
  clock: 0,
  onEnd: () => player.play(false),

  choose(place, who = games[place].firstPlayer, now = 0) {
    $("episodes").selectedIndex = place;
    Object.assign(this, { game: games[place], who, now, tracks: new Tracks() });
    this.survey();
  },

  // Another player of this game, at the same moment.
  follow(who) {
    const { moment } = this.game.together;
    const [left, steps] = [this.steps[this.now], this.game.steps(who)];
    const place = steps.findIndex((step) => left && moment(step) >= moment(left));
    this.choose($("episodes").selectedIndex, who, place < 0 ? steps.length : place);
  },

  // What depends on the whole timeline, as opposed to one step.
  survey() {
    this.steps = this.game.steps(this.who);
    this.tracks.survey(this.steps);
    $("slider").max = Math.max(this.steps.length - 1, 0);
    describePlayers(this.game, this.who);
    describeTimeline(this.steps, this.game, (at) => this.jump(at));
    this.go(this.now);
  },

  go(number) {
    const { steps, game } = this;
    if (!steps.length) return;
    this.now = Math.max(0, Math.min(number, steps.length - 1));
    $("slider").value = this.now;
    $("position").textContent = `step ${this.now} of ${steps.length - 1}`;
    describeStep(steps[this.now], game);
    this.drawStage();
    this.tracks.draw(steps, this.now);
    this.keepPlace();
  },

  drawStage() {
    const { steps, now, game, tracks } = this;
    const showStage = (on) => ($("stage").hidden = !document.body.classList.toggle("drawn", on));
    showStage(Boolean(game.draw) || tracks.shaped);
    if (game.draw) {
      try {
        const whole = { steps, now, metas: game.metas };
        if (game.draw($("scene"), steps[now], steps[now].meta, whole) !== false) return;
      } catch (error) {
        console.warn("The client's drawing failed, so the page draws what it can instead.", error);
      }
      game.draw = undefined;
      showStage(tracks.shaped);
    }
    if (tracks.shaped) drawShapes($("scene"), steps, now, tracks);
  },

  // Once play has come to rest, since browsers limit how often the address may change.
  keepPlace() {
    clearTimeout(this.keeping);
    this.keeping = setTimeout(() => {
      const place = { episode: $("episodes").selectedIndex, player: this.who, step: this.now };
      history.replaceState(null, "", `#${new URLSearchParams(place)}`);
    }, this.playing ? 500 : 0);
  },

  restorePlace() {
    const asked = new URLSearchParams(location.hash.slice(1));
    const [place, who, now] = ["episode", "player", "step"].map((key) => parseInt(asked.get(key)));
    const game = games[place];
    if (game) this.choose(place, game.episodes[who] ? who : game.firstPlayer, now || 0);
    else this.choose(0);
  },

  play(on) {
    if (on && this.game && this.atEnd() && !this.game.open) this.go(0);
    this.playing = on;
    this.clock = performance.now();
    $("play").textContent = on ? "Pause" : "Play";
  },

  atEnd() {
    return this.now >= this.steps.length - 1;
  },

  // Steps are due by the clock, so a slow drawing skips some and the pace holds.
  tick(time) {
    requestAnimationFrame((next) => this.tick(next));
    if (!this.playing || !this.game) return;
    const period = 1000 / $("speed").value;
    this.clock = Math.max(this.clock, time - Math.max(period, 250)); // a hidden tab gets no frames
    const due = Math.floor((time - this.clock) / period);
    if (due < 1) return;
    this.clock += due * period;
    if (!this.atEnd()) this.go(this.now + due);
    else if (!this.game.open) this.onEnd();
  },

  jump(number) {
    this.play(false);
    this.go(number);
  },

  // Later on this timeline, or else the first on the next timeline that has one.
  nextDifference() {
    const later = this.steps.findIndex((step, at) => at > this.now && differs(step));
    if (later >= 0) return this.jump(later);
    const timelines = games.flatMap((game, place) => {
      const players = game.firstPlayer === EVERYONE ? [EVERYONE] : [...game.episodes.keys()];
      return players.map((who) => ({ game, place, who }));
    });
    const here = timelines.findIndex(({ game, who }) => game === this.game && [this.who, EVERYONE].includes(who));
    const next = [...timelines.slice(here + 1), ...timelines].find(({ game, who }) => game.differences(who));
    if (!next) return;
    this.choose(next.place, next.who);
    this.jump(this.steps.findIndex(differs));
  },
};

const commands = {
  play: () => player.play(!player.playing),
  back: () => player.jump(player.now - 1),
  forward: () => player.jump(player.now + 1),
  "next-difference": () => player.nextDifference(),
  latest: () => player.go(Infinity),
};
const keys = { " ": "play", ArrowLeft: "back", ArrowRight: "forward", d: "next-difference", End: "latest" };

for (const id of Object.keys(commands)) $(id).onclick = () => player.game && commands[id]();
$("slider").oninput = () => player.jump(Number($("slider").value));
$("episodes").onchange = () => player.choose($("episodes").selectedIndex);
$("players").onchange = () => player.follow(Number($("players").value));
$("timeline").onclick = ({ offsetX, target }) => player.jump(Math.floor((offsetX / target.clientWidth) * player.steps.length));
$("tracks").onscroll = () => player.steps.length && player.tracks.draw(player.steps, player.now);
$("search").oninput = () => player.game && player.survey();

// The keys work wherever the focus is, but in the search box. A button acts as Space is let go.
for (const kind of ["keydown", "keyup"]) {
  addEventListener(kind, (event) => {
    const isOthers = event.target === $("search") || event.ctrlKey || event.metaKey || event.altKey;
    if (!player.game || isOthers || !keys[event.key]) return;
    event.preventDefault();
    if (kind === "keydown") commands[keys[event.key]]();
  });
}
const redraw = () => player.game && player.survey();
addEventListener("resize", redraw);
addEventListener("hashchange", () => games.length && player.restorePlace());
matchMedia("(prefers-color-scheme: dark)").onchange = redraw;
player.tick(0);
