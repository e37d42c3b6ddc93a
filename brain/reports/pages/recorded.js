// Episodes come from the page itself, each parsed when it is chosen.

for (const stored of document.querySelectorAll("script.episode")) {
  player.add(stored.dataset.label, () => JSON.parse(stored.textContent));
}
$("episodes").hidden = player.episodes.length < 2;
player.choose(0);
