// Episodes come from the page itself, and the steps of each are parsed when they are first wanted.

for (const stored of document.querySelectorAll("script.episode")) {
  let steps;
  addEpisode({
    ...JSON.parse(stored.dataset.about),
    get steps() {
      return (steps ??= JSON.parse(stored.textContent));
    },
  });
}
$("episodes").hidden = games.length < 2 && !games[0].together;
player.restorePlace();
