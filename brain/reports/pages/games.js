// Episodes, gathered into games where their drawing says how several players play together.

const EVERYONE = -1;

class Game {
  episodes = []; // each with its name, label, source, group, meta, differences and steps

  constructor(first) {
    this.draw = drawings.get(first.meta.client);
    this.together = this.draw?.together;
    this.key = this.#keyOf(first);
  }

  #keyOf({ meta, source, group, name }) {
    return JSON.stringify([meta.client, source, group, this.together?.game?.(name)]);
  }

  // A player who comes again has begun another game.
  admits(episode) {
    if (!this.together || this.#keyOf(episode) !== this.key) return false;
    return !this.players.includes(this.together.player(episode.meta));
  }

  get metas() {
    return this.episodes.map(({ meta }) => meta);
  }

  get players() {
    return this.together ? this.metas.map(this.together.player) : [];
  }

  get firstPlayer() {
    return this.together?.takesTurns ? EVERYONE : 0;
  }

  get label() {
    const [first] = this.episodes;
    const title = this.together ? [first.file, this.together.title(this.metas)].filter(Boolean).join(" · ") : first.label;
    return judged ? `${title} · ${counted(this.differences(), "disagreement")}` : title;
  }

  get open() {
    return this.episodes.some((episode) => episode.open);
  }

  #of(player) {
    return player === EVERYONE ? this.episodes : [this.episodes[player]];
  }

  differences(player = EVERYONE) {
    return this.#of(player).reduce((sum, episode) => sum + episode.differences, 0);
  }

  // Each knows its episode's meta.
  steps(player) {
    const steps = this.#of(player).flatMap(({ steps, meta }) => steps.map((step) => Object.assign(step, { meta })));
    return player === EVERYONE ? steps.sort((a, b) => this.together.moment(a) - this.together.moment(b)) : steps;
  }
}

const games = [];

function addEpisode(episode) {
  if (!games.at(-1)?.admits(episode)) {
    games.push(new Game(episode));
    $("episodes").add(new Option());
  }
  games.at(-1).episodes.push(episode);
  $("episodes").options[games.length - 1].text = games.at(-1).label;
}
