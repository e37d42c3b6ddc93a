// The text round the drawing.

const LISTED_ACTIONS = 16;
const SHOWN_FACTS = 4;

function actionText(taken, asNumber = shown) {
  if (!taken || taken.action === null) return "nothing";
  const params = Object.entries(taken.params ?? {}).sort().map(([key, value]) => `${key} ${asNumber(value)}`);
  return params.length ? `${taken.action} · ${params.join(", ")}` : taken.action;
}

function describeStep(step, game) {
  const who = game.together?.player(step.meta);
  $("actor").textContent = [step.by === "model" ? "Played by a model" : "Expert", who].filter(Boolean).join(" · ");
  $("action").textContent = actionText(step);
  const remarks = Object.entries(step.tags ?? {}).map(([key, value]) => `${key} ${value}`);
  if (step.intended) remarks.push(`it chose ${actionText(step.intended)}`);
  if (step.expert && step.model) remarks.push(`the expert would: ${actionText(step.expert)}`);
  if (step.legal) remarks.push(`${step.legal.length} legal`);
  $("remarks").textContent = remarks.join(" · ");

  const facts = Object.entries(step.meta).filter(([, value]) => typeof value !== "object");
  const about = facts.map(([key, value]) => `${key} ${value}`.slice(0, 60));
  $("about").textContent = about.slice(0, SHOWN_FACTS).join(" · ");
  $("about").title = about.join("\n");
  describeAnswer(step);
  describeMemory(step.model?.memory ?? {});
}

function describeAnswer(step) {
  const { model } = step;
  $("judged").hidden = !model && !step.expert;
  $("judge").textContent = model ? "Model" : "Expert";
  $("acted").classList.toggle("differs", differs(step));
  $("verdict").textContent = differs(step) ? "disagrees" : "agrees";
  $("answer").textContent = actionText(model ?? step.expert, rounded);
  const chances = (model?.chances ?? []).map(([name, share]) => `${name} ${Math.round(100 * share)}%`);
  $("chances").textContent = chances.join(" · ");
  $("reason").textContent = model?.reason ?? "";
  $("why").hidden = !chances.length && !model?.reason;
}

function describeMemory(memory) {
  const entries = Object.entries(memory).flatMap(([name, value]) => [
    element("dt", element("span", name), " ", element("b", value)),
    element("dd", meanings.get(name) ?? ""),
  ]);
  $("memory").replaceChildren(...entries);
  $("remembered").hidden = !entries.length;
}

function describePlayers(game, chosen) {
  const choices = game.players.map((name, place) => {
    return new Option(judged ? `${name} · ${counted(game.differences(place), "disagreement")}` : name, place);
  });
  $("players").replaceChildren(...(game.firstPlayer === EVERYONE ? [new Option("Everyone", EVERYONE)] : []), ...choices);
  $("players").value = chosen;
  $("players").hidden = choices.length < 2;
}

function describeTimeline(steps, game, jump) {
  drawTimeline($("timeline"), steps);
  const names = [...new Set(steps.map((step) => step.action))].filter((name) => name !== null);
  const entries = names.length > LISTED_ACTIONS ? [] : names.map((name) => [name, actionSeries(name)]);
  const all = games.reduce((sum, each) => sum + each.differences(), 0);
  if (judged || all) {
    const here = steps.filter(differs).length;
    const elsewhere = all > here ? `, and ${(all - here).toLocaleString("en")} in other episodes` : "";
    $("status").textContent = `${counted(here, "disagreement")} in ${counted(steps.length, "step")}${elsewhere}`;
    $("next-difference").hidden = false;
    $("next-difference").disabled = !all;
    entries.push(["disagreement", "bad"]);
  }
  $("legend").replaceChildren(...entries.map(([text, series]) => {
    const swatch = element("span");
    swatch.className = "swatch";
    swatch.style.background = `var(--${series})`;
    return element("span", swatch, text);
  }));

  $("marks").replaceChildren(...steps.flatMap((step, at) => {
    const text = at && game.together?.mark?.(step, steps[at - 1]);
    if (!text) return [];
    const [mark, percent] = [element("button", text), (100 * at) / steps.length];
    Object.assign(mark.style, { left: `${percent}%`, translate: `-${percent}%` });
    mark.onclick = () => jump(at);
    return [mark];
  }));
}
