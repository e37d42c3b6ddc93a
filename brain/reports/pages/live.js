// Episodes come from the running game. It may be far ahead, so they play from a buffer.

const live = { episodes: new Map(), cursor: 0, ending: null, kept: null };

function receive({ episode: number, meta, group, step, taken, end }) {
  if (meta) {
    live.episodes.set(number, { label: `episode ${number}`, name: "", meta, group, steps: [], differences: 0, open: true });
    addEpisode(live.episodes.get(number));
  }
  const episode = live.episodes.get(number);
  const last = episode.steps.at(-1);
  if (step) episode.steps.push(step);
  if (step?.differs) episode.differences++;
  if (end) episode.open = false;
  if (taken && last) Object.assign(last, { intended: { action: last.action, params: last.params }, params: {} }, taken);
}

function finish({ state, outcome }) {
  live.ending = state;
  for (const episode of live.episodes.values()) episode.open = false;
  $("state").textContent = state;
  $("outcome").textContent = outcome ?? "";
  $("ended").hidden = !outcome;
}

// The browser keeps the page and its news, and a service worker serves them once the game has gone.
async function keepPage() {
  await navigator.serviceWorker.register("keeper.js");
  live.kept = await caches.open(location.pathname);
  await live.kept.add(location.pathname);
}

async function poll() {
  let news;
  try {
    const reply = await fetch(`events?from=${live.cursor}`);
    await live.kept?.put(reply.url, reply.clone()).catch(console.warn);
    news = await reply.json();
  } catch {
    return finish({ state: "The game no longer answers." });
  }
  live.cursor = news.next;
  news.events.forEach(receive);
  if (!player.game && games.length) player.restorePlace();
  else if (news.events.length) player.survey();
  if (news.ending) finish(news.ending);
  else setTimeout(poll, 80);
}

player.onEnd = () => {
  const next = $("episodes").selectedIndex + 1;
  if (next < games.length) player.choose(next);
  else if (live.ending) player.play(false);
};
commands.latest = () => {
  const place = games.findLastIndex((game) => game.episodes.some(({ steps }) => steps.length));
  if (place >= 0) player.choose(place, games[place] === player.game ? player.who : undefined, Infinity);
};
$("state").textContent = "Live";
player.play(!location.hash);
keepPage().catch(console.warn).then(poll);
