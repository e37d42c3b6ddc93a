// Episodes come from the running game. It may be far ahead, so they play from a buffer.

const live = { episodes: new Map(), cursor: 0, over: false };

function receive({ episode: number, meta, step, taken, end }) {
  if (!live.episodes.has(number)) {
    const opened = { meta: {}, steps: [], open: true };
    live.episodes.set(number, opened);
    player.add(`episode ${number}`, () => opened);
  }
  const episode = live.episodes.get(number);
  const last = episode.steps.at(-1);
  if (meta) episode.meta = meta;
  if (step) episode.steps.push(step);
  if (end) episode.open = false;
  if (taken && last) Object.assign(last, { intended: { action: last.action, params: last.params }, params: {} }, taken);
}

function finish(message) {
  live.over = true;
  for (const episode of live.episodes.values()) episode.open = false;
  $("status").textContent = message;
}

async function poll() {
  let news;
  try {
    news = await (await fetch(`events?from=${live.cursor}`)).json();
  } catch {
    return finish("The game has stopped.");
  }
  live.cursor = news.next;
  news.events.forEach(receive);
  if (!player.episode && player.episodes.length) player.choose(0);
  else if (news.events.some((event) => live.episodes.get(event.episode) === player.episode)) player.survey();
  if (news.over) finish("The game is over.");
  else setTimeout(poll, 80);
}

player.onEnd = () => {
  const next = $("episodes").selectedIndex + 1;
  if (next < player.episodes.length) player.choose(next);
  else if (live.over) player.play(false);
};
$("status").textContent = "Live";
player.play(true);
poll();
