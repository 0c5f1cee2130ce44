// The mean, the modes, the variance, the correspondence and the invariants.
const perCent = (share) => (share < 0.001 ? "<0.1%" : `${(100 * share).toFixed(1)}%`);
const signed = (text) => text.replace("-", "−");

// Calls `show` for a page of items at a time.
function paged(button, count, page, show) {
  let shown = 0;
  button.onclick = () => {
    for (const end = Math.min(shown + page, count); shown < end; shown++) show(shown);
    button.hidden = shown === count;
  };
  button.onclick();
}

frame($("#mean"), [mean]);
picture($("#mean"), () => drawShape($("#mean"), mean, data.joins, INK, 2));

// The shapes along a mode were made by the model itself, at even steps from −3 to +3 SD.
function along(shapes, deviations) {
  const steps = shapes.length / mean.length - 1, place = ((deviations + 3) / 6) * steps;
  const before = Math.min(Math.floor(place), steps - 1), share = place - before;
  const at = (step, i) => shapes[step * mean.length + i];
  return mean.map((_, i) => (1 - share) * at(before, i) + share * at(before + 1, i));
}

paged($("#more-modes"), data.modes.length, 6, (k) => {
  const card = add($("#mode-cards"), "figure", { class: "card" }), name = `PC${k + 1}`;
  const title = add(card, "h3", {}, name), shapes = unpack(data.modes[k]);
  add(title, "small", {}, perCent(data.shares[k]));
  const value = add(title, "output"), svg = add(card, "svg", { class: "shape" });
  const range = { type: "range", min: -3, max: 3, step: 0.25, value: 0, "aria-label": name };
  const slider = add(card, "input", range);
  frame(svg, [shapes]);
  slider.oninput = () => picture(svg, () => {
    value.textContent = signed(`${slider.value > 0 ? "+" : ""}${(+slider.value).toFixed(2)} SD`);
    drawShape(svg, along(shapes, -2), data.joins, BLUE, 1, { opacity: 0.5 });
    drawShape(svg, along(shapes, 2), data.joins, RED, 1, { opacity: 0.5 });
    drawShape(svg, along(shapes, +slider.value), data.joins, INK, 1.8, { class: "moved" });
  });
  slider.oninput();
});

{
  const svg = $("#scree"), shares = data.shares.slice(0, 15), totals = [];
  const step = 920 / Math.max(shares.length, 8), height = (share) => 185 - 160 * share;
  for (const level of [0, 0.25, 0.5, 0.75, 1]) {
    add(svg, "path", { d: `M56,${height(level)}H980`, stroke: RULE });
    add(svg, "text", { x: 48, y: height(level) + 4, "text-anchor": "end" }, `${100 * level}%`);
  }
  let total = 0;
  shares.forEach((share, k) => {
    const x = 58 + step * (k + 0.5), fill = k < data.kept ? BLUE : FAINT;
    const box = { x: x - 0.35 * step, y: height(share), width: 0.7 * step, height: 160 * share };
    totals.push([x, height((total += share))]);
    add(add(svg, "rect", { ...box, fill, rx: 2 }), "title", {}, `${perCent(total)} in all`);
    add(svg, "circle", { cx: x, cy: height(total), r: 3, fill: INK });
    add(svg, "text", { x, y: 204, "text-anchor": "middle" }, `PC${k + 1}`);
    const inside = box.height > 26, label = { x, y: inside ? 179 : box.y - 6, "text-anchor": "middle" };
    if (k < 8) add(svg, "text", { ...label, style: inside && k < data.kept ? "fill:white" : "" }, perCent(share));
  });
  add(svg, "path", { d: `M${totals.join(" ")}`, stroke: INK, fill: "none" });
}

const flagged = new Map(data.flags.map(([title, rows]) => [title, new Set(rows)]));
const outliers = flagged.get("Outliers") ?? new Set();
const ringed = (row) => [...(outliers.has(row) ? [data.worst[row]] : []), ...(data.estimated[row] ?? [])];

paged($("#more-matches"), data.ids.length, 18, (place) => {
  const figure = add($("#matches"), "figure"), row = data.order[place];
  drawMatch(add(figure, "svg", { class: "shape" }), row);
  add(add(figure, "figcaption"), "b", {}, data.ids[row]);
});

for (const figure of document.querySelectorAll("[data-row]")) {
  drawMatch($("svg", figure), +figure.dataset.row, ringed(+figure.dataset.row));
}
for (const list of document.querySelectorAll("[data-finding]")) {
  $("p", list).textContent = data.flags[list.dataset.finding][1].map((row) => data.ids[row]).join(", ");
}

if ($("#chords")) {
  const svg = $("#chords");
  const show = (chosen) => picture(svg, () => {
    const flat = project(mean);
    drawShape(svg, mean, data.joins, SOFT, 1.2);
    stroke(svg, flat, data.chords, BLUE, data.chords.length < 20 ? 2 : 0.6);
    stroke(svg, flat, chosen, RED, 3.5);
    const size = svg.viewBox.baseVal, style = `font-size:${Math.max(size.width, size.height) / 36}px`;
    if (flat.length <= 40) flat.forEach(([x, y], i) => add(svg, "text", { x: x + 2, y: y - 2, style }, i));
  });
  frame(svg, [mean.map((value) => 1.08 * value)]);
  show([]);
  for (const row of document.querySelectorAll("[data-chords]")) {
    row.onpointerenter = () => show(JSON.parse(row.dataset.chords));
  }
}
