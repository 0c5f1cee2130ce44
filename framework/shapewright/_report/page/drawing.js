// Unpacks the data and draws shapes. Users' text enters the page only as text nodes.
const $ = (selector, within = document) => within.querySelector(selector);
const data = JSON.parse($("#data").textContent);
const [INK, SOFT, FAINT, RULE, BLUE, RED] = ["ink", "soft", "faint", "rule", "blue", "red"].map(
  (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`),
);
const d = data.dimension;

function unpack({ low, step, width, bytes }) {
  const text = atob(bytes), values = new Float64Array(text.length / width);
  for (let i = 0; i < values.length; i++) {
    const code = text.charCodeAt(i * width) + (width > 1 ? 256 * text.charCodeAt(2 * i + 1) : 0);
    values[i] = code === 256 ** width - 1 ? NaN : low + step * code;
  }
  return values;
}

function add(parent, tag, attributes = {}, text = "") {
  const space = tag === "svg" ? "http://www.w3.org/2000/svg" : parent.namespaceURI;
  const element = parent.appendChild(document.createElementNS(space, tag));
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return element;
}

const mean = unpack(data.mean), specimens = data.specimens;
const allPoints = unpack(specimens.points), reaches = unpack(specimens.reach);

function specimen(row) {
  const length = specimens.kept.length * d, reach = Math.exp(reaches[row]);
  return allPoints.slice(row * length, (row + 1) * length).map((value) => value * reach);
}

// Shapes are drawn in units in which the mean reaches 100 from its centre.
const unit = mean.reduce((most, value) => Math.max(most, Math.abs(value)), 0) / 100;
const turn = { across: 0, up: 0 }, pictures = new Map();

function project(points) {
  const flat = [], { cos, sin } = Math;
  for (let i = 0; i < points.length; i += d) {
    const x = points[i] / unit, y = points[i + 1] / unit, z = d > 2 ? points[i + 2] / unit : 0;
    const depth = z * cos(turn.across) - x * sin(turn.across);
    flat.push([x * cos(turn.across) + z * sin(turn.across), depth * sin(turn.up) - y * cos(turn.up)]);
  }
  return flat;
}

// Fits the picture round these shapes; in 3-D, round them however they are turned.
function frame(svg, shapes) {
  const low = [Infinity, Infinity], high = [-Infinity, -Infinity];
  for (const points of shapes) {
    for (let i = 0; i < points.length; i += d) {
      const radius = d > 2 && Math.hypot(points[i], points[i + 1], points[i + 2]);
      [points[i], -points[i + 1]].forEach((value, axis) => {
        low[axis] = Math.min(low[axis], (d > 2 ? -radius : value) / unit);
        high[axis] = Math.max(high[axis], (d > 2 ? radius : value) / unit);
      });
    }
  }
  const margin = 0.05 * Math.max(high[0] - low[0], high[1] - low[1]);
  const box = [...low.map((v) => v - margin), ...high.map((v, axis) => v - low[axis] + 2 * margin)];
  svg.setAttribute("viewBox", box.join(" "));
}

// Runs `paint` now, and again whenever the shapes are turned.
function picture(svg, paint) {
  pictures.set(svg, () => (svg.replaceChildren(), paint()));
  pictures.get(svg)();
}

function stroke(svg, flat, lines, colour, width, more = {}) {
  const places = (line) => line.map((i) => flat[i].map((value) => value.toFixed(2))).join(" ");
  const path = lines.map((line) => `M${places(line)}${line.length > 1 ? "" : "h0.001"}`).join("");
  if (path) add(svg, "path", { d: path, stroke: colour, "stroke-width": width, ...more });
}

function drawShape(svg, points, joins, colour, width, more = {}) {
  const flat = project(points), dot = (joins.dots.length > 60 ? 1.5 : 3) * width + 1;
  const rings = joins.lines.filter((line) => line[0] === line.at(-1));
  if (width > 1) stroke(svg, flat, rings, "none", 0, { fill: colour, opacity: 0.07 });
  stroke(svg, flat, joins.lines, colour, width, more);
  stroke(svg, flat, joins.dots.map((i) => [i]), colour, dot, more);
}

// A specimen in the colours of the correspondence, in short runs that each share a colour.
function drawMatch(svg, row, ringed = []) {
  const points = specimen(row), { kept, lines, dots } = specimens;
  const colour = (i) => data.colours[kept[i]];
  frame(svg, [points, mean]);
  picture(svg, () => {
    const flat = project(points), run = Math.ceil(kept.length / 64), marks = new Set(dots);
    drawShape(svg, mean, data.joins, RULE, 1);
    for (const line of lines) {
      for (let i = 0; i + 1 < line.length; i += run) {
        stroke(svg, flat, [line.slice(i, i + run + 1)], colour(line[i]), 2);
      }
    }
    for (let i = 0; i < kept.length; i += Math.ceil(kept.length / 16)) marks.add(i);
    for (const point of ringed) {
      const i = kept.findLastIndex((number) => number <= point);
      stroke(svg, flat, [[i]], RED, 22, { opacity: 0.25, class: "ring" });
    }
    for (const i of marks) stroke(svg, flat, [[i]], colour(i), marks.size > 60 ? 3 : 6);
  });
}

if (d > 2) {
  document.body.classList.add("solid");
  document.addEventListener("pointermove", (event) => {
    if (!event.buttons || !event.target.closest(".shape")) return;
    event.target.closest(".shape").setPointerCapture(event.pointerId);
    turn.across += event.movementX / 80;
    turn.up += event.movementY / 80;
    pictures.forEach((paint) => paint());
  });
}
