// The scatter of scores, on a canvas so that it stays quick with many shapes.
const VIRIDIS = [[68, 1, 84], [59, 82, 139], [33, 145, 140], [94, 201, 98], [253, 231, 37]];
const columns = data.columns.map((column) => ({ ...column, values: unpack(column.values) }));
const axes = [
  ...data.scores.map((packed, k) => ({
    name: `PC${k + 1} (${perCent(data.shares[k])})`, values: unpack(packed), mode: true,
  })),
  ...columns.filter((column) => !column.levels),
];
const logP = unpack(data.p), canvas = $("#dots");
const rounded = (value, digits = 4) => signed(String(+value.toPrecision(digits)));
let places = [], chosen = data.order[0];

function extent(values) {
  const known = values.filter((value) => !Number.isNaN(value)).sort();
  return [known[0], known.at(-1)];
}

function shade(share) {
  const step = Math.min(Math.floor(4 * share), 3), rest = 4 * share - step;
  return `rgb(${VIRIDIS[step].map((c, i) => Math.round(c + rest * (VIRIDIS[step + 1][i] - c)))})`;
}

// Fills the legend, and returns the colour of a row.
function colouring(column) {
  const legend = $("#legend");
  const key = (style, text) => add(legend, "span").append(add(legend, "i", { style }), text);
  legend.replaceChildren();
  if (!column) return () => BLUE;
  const { values, levels, colours } = column, [low, high] = extent(values);
  if (levels) levels.forEach((level, i) => key(`background:${colours[i]}`, level));
  else {
    add(legend, "span", {}, rounded(low));
    key(`width:160px;margin-right:16px;background:linear-gradient(90deg,${[0, 0.25, 0.5, 0.75, 1].map(shade)})`, rounded(high));
  }
  if (values.some(Number.isNaN)) key(`background:${data.unknown}`, "unknown");
  return (row) => {
    if (Number.isNaN(values[row])) return data.unknown;
    return levels ? colours[Math.round(values[row])] : shade((values[row] - low) / (high - low || 1));
  };
}

function ticks(middle, span, count) {
  const power = 10 ** Math.floor(Math.log10(span / count));
  const step = power * [1, 2, 5, 10].find((factor) => span / (factor * power) <= count);
  const first = Math.ceil((middle - span / 2) / step), last = Math.floor((middle + span / 2) / step);
  return Array.from({ length: last - first + 1 }, (_, i) => (first + i) * step);
}

function drawScores() {
  const { clientWidth: width, clientHeight: height } = canvas, pen = canvas.getContext("2d");
  const pair = [axes[$("#across").value], axes[$("#up").value]];
  const [left, top, room] = [72, 14, [width - 88, height - 64]];
  const extents = pair.map((axis) => extent(axis.values));
  const middles = extents.map(([low, high]) => (low + high) / 2);
  let scales = extents.map(([low, high], i) => (0.92 * room[i]) / Math.max(high - low, 1e-6 * Math.abs(high) || 1e-12));
  // Two modes share one scale, so that distances on the page are distances between shapes.
  if (pair.every((axis) => axis.mode)) scales = scales.map(() => Math.min(...scales));
  const x = (value) => left + room[0] / 2 + (value - middles[0]) * scales[0];
  const y = (value) => top + room[1] / 2 - (value - middles[1]) * scales[1];

  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  pen.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(pen, { font: "12px system-ui, sans-serif", textBaseline: "middle" });
  [0, 1].forEach((i) => {
    pen.textAlign = i ? "right" : "center";
    for (const tick of ticks(middles[i], room[i] / scales[i], room[i] / 60)) {
      pen.fillStyle = tick ? RULE : FAINT;
      pen.fillRect(...(i ? [left, y(tick), room[0], 1] : [x(tick), top, 1, room[1]]));
      pen.fillStyle = SOFT;
      pen.fillText(rounded(tick, 7), ...(i ? [left - 6, y(tick)] : [x(tick), top + room[1] + 12]));
    }
  });
  Object.assign(pen, { textAlign: "center", fillStyle: INK, font: "13px system-ui, sans-serif" });
  pen.fillText(pair[0].name, left + room[0] / 2, height - 16);
  pen.rotate(-Math.PI / 2);
  pen.fillText(pair[1].name, -top - room[1] / 2, 16);
  pen.rotate(Math.PI / 2);

  const colour = colouring(columns[$("#colour").value]);
  const radius = Math.max(1.6, Math.min(5, 70 / Math.sqrt(data.ids.length)));
  const disc = (place, size) => (pen.beginPath(), pen.arc(...place, size, 0, 2 * Math.PI));
  places = data.ids.map((_, row) => [x(pair[0].values[row]), y(pair[1].values[row])]);
  pen.globalAlpha = 0.85;
  places.forEach((place, row) => {
    pen.fillStyle = colour(row);
    disc(place, radius);
    pen.fill();
  });
  pen.strokeStyle = RED;
  outliers.forEach((row) => (disc(places[row], radius + 3), pen.stroke()));
  choose(chosen);
}

function choose(row) {
  const svg = $("#specimen svg"), table = $("#specimen table"), points = specimen(row);
  chosen = row;
  $("#specimen-id").textContent = data.ids[row];
  frame(svg, [points, mean]);
  picture(svg, () => {
    drawShape(svg, mean, data.joins, FAINT, 1);
    drawShape(svg, points, specimens, BLUE, 1.8, { class: "own" });
  });
  const facts = columns.map(({ name, values, levels }) => {
    const value = values[row];
    return [name, Number.isNaN(value) ? "" : levels ? levels[Math.round(value)] : rounded(value, 3)];
  });
  if (!Number.isNaN(logP[row])) facts.push(["p, of being ordinary", rounded(10 ** logP[row], 2)]);
  flagged.forEach((rows, title) => rows.has(row) && facts.push(["listed under", title]));
  table.replaceChildren();
  for (const fact of facts) {
    const line = add(table, "tr");
    fact.forEach((text) => add(line, "td", {}, text));
  }
  $("#cursor").hidden = places[row].some(Number.isNaN);
  Object.assign($("#cursor").style, { left: `${places[row][0]}px`, top: `${places[row][1]}px` });
}

canvas.onpointermove = canvas.onpointerdown = ({ offsetX, offsetY }) => {
  let nearest = chosen, least = 30 ** 2;
  places.forEach(([x, y], row) => {
    const square = (x - offsetX) ** 2 + (y - offsetY) ** 2;
    if (square < least) [nearest, least] = [row, square];
  });
  if (nearest !== chosen) choose(nearest);
};

$("#find").oninput = ({ target: { value } }) => {
  const exact = data.ids.indexOf(value), part = value.toLowerCase();
  const row = exact >= 0 ? exact : data.ids.findIndex((id) => id.toLowerCase().includes(part));
  if (row >= 0) choose(row);
};

axes.forEach((axis, i) => ["#across", "#up"].forEach((id) => add($(id), "option", { value: i }, axis.name)));
columns.forEach((column, i) => add($("#colour"), "option", { value: i }, column.name));
add($("#colour"), "option", { value: -1 }, "none");
$("#up").value = Math.min(1, axes.length - 1);
for (const select of document.querySelectorAll(".controls select")) select.onchange = drawScores;
addEventListener("resize", drawScores);
drawScores();
