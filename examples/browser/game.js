// A small arena, in which an exported clone plays the guard. One metre is six pixels.
const SIZE = 100, SIGHT = 22, RANGE = 12, RELOAD = 0.5, AIM = Math.cos(Math.PI / 12);
const TICK = 0.05;

const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
const anywhere = () => ({ x: Math.random() * SIZE, y: Math.random() * SIZE });
const spawn = () => ({ ...anywhere(), hp: 3, heading: Math.random() * 2 * Math.PI });

class Arena {
  guard = anywhere();
  enemies = Array.from({ length: 8 }, spawn);
  time = 0;
  kills = 0;
  shot = { time: -Infinity, aim: 0 };

  // Shaped as the traces were.
  percept() {
    const enemies = this.within(SIGHT).map(({ x, y, hp }) => ({ x, y, hp }));
    return { dt: TICK, pos: this.guard, enemies };
  }

  step({ sx, sy, fire, sprint }) {
    if (fire) this.shoot(Math.atan2(sy, sx));
    this.time += TICK;
    const pace = ((sprint ? 9 : 5) * TICK) / Math.max(1, Math.hypot(sx, sy));
    const inside = (value) => Math.min(SIZE, Math.max(0, value));
    this.guard = { x: inside(this.guard.x + sx * pace), y: inside(this.guard.y + sy * pace) };
    for (const enemy of this.enemies) {
      enemy.heading += (Math.random() - 0.5) * 0.7;
      enemy.x = (enemy.x + 3 * TICK * Math.cos(enemy.heading) + SIZE) % SIZE;
      enemy.y = (enemy.y + 3 * TICK * Math.sin(enemy.heading) + SIZE) % SIZE;
    }
  }

  within(reach) {
    return this.enemies.filter((enemy) => distance(enemy, this.guard) < reach);
  }

  shoot(aim) {
    const loaded = this.time - this.shot.time >= RELOAD - 1e-9;
    const bearing = ({ x, y }) => Math.atan2(y - this.guard.y, x - this.guard.x);
    const hit = this.within(RANGE).find((enemy) => Math.cos(bearing(enemy) - aim) > AIM);
    this.shot = { time: this.time, aim };
    if (loaded && hit && --hit.hp === 0) {
      this.kills += 1;
      Object.assign(hit, spawn());
    }
  }
}

function draw(arena) {
  const pen = document.querySelector("canvas").getContext("2d");
  const sector = ({ x, y }, radius, colour, from = 0, to = 2 * Math.PI) => {
    pen.fillStyle = colour;
    pen.beginPath();
    pen.moveTo(x, y);
    pen.arc(x, y, radius, from, to);
    pen.fill();
  };
  pen.setTransform(6, 0, 0, 6, 0, 0);
  pen.clearRect(0, 0, SIZE, SIZE);
  sector(arena.guard, SIGHT, "#dbeafe");
  const { time, aim } = arena.shot;
  if (arena.time - time < 0.15) sector(arena.guard, RANGE, "#fbbf24", aim - 0.26, aim + 0.26);
  for (const enemy of arena.enemies) sector(enemy, 0.6 + 0.4 * enemy.hp, "#dc2626");
  sector(arena.guard, 1.6, "#1d4ed8");
  document.querySelector("#kills").textContent = arena.kills;
}

let timer;

// A page that is opened as a file may not import another file, but it may import text.
async function play(source) {
  const { Clone } = await import(`data:text/javascript,${encodeURIComponent(source)}`);
  const clone = new Clone(), arena = new Arena();
  document.querySelector("pre").textContent = source;
  document.querySelector("canvas").onclick = ({ offsetX, offsetY }) => {
    arena.enemies.push(arena.enemies.shift());
    Object.assign(arena.enemies[0], { x: offsetX / 6, y: offsetY / 6 });
  };
  clearInterval(timer);
  timer = setInterval(() => {
    arena.step(clone.act(arena.percept()).params);
    draw(arena);
  }, TICK * 1000);
}

document.querySelector("input").onchange = async ({ target }) => play(await target.files[0].text());
play(document.querySelector("#clone").textContent.trim());
