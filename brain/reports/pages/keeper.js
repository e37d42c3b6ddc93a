// The live page's service worker: once the game's server has gone, it serves what the page has kept.

onfetch = (event) => event.respondWith(fetch(event.request).catch(() => caches.match(event.request)));
