// Draws the charts of a report. Text from the inputs only ever goes to
// textContent or to a canvas, and never into a template string of ECharts.
"use strict";

const element = (id) => document.getElementById(id);
const data = JSON.parse(element("data").textContent);

const CATEGORIES = ["#2f6fb5", "#f08a24", "#2e9e5b", "#d6404a", "#8a5fc2", "#19a7b5", "#d977b5", "#8c6239", "#b5b82a", "#1b365d", "#f4b9a0", "#7b8794"];
const AMOUNTS = ["#440154", "#443983", "#31688e", "#21918c", "#35b779", "#90d743", "#e6c700"];
const [BLUE, ORANGE, , RED] = CATEGORIES;
const GREY = "#c3cad2";
const INK = "#1f2933";
const MAX_LABELS = 60;
const CROWD = 2000;
// A crowd's colours are drawn in turns, or the last would hide the others.
const TURNS = 25;

const short = (x) => String(Number(Number(x).toPrecision(4)));
const clipped = (text) => (text.length > 32 ? text.slice(0, 31) + "…" : text);
const labelled = (position = "right") => ({ show: true, position, color: INK, formatter: (item) => clipped(item.name) });

function tooltip(lines, trigger = "item") {
  const formatter = (item) => {
    const box = document.createElement("div");
    box.className = "tip";
    box.textContent = lines(item).join("\n");
    return box;
  };
  return { trigger, confine: true, formatter };
}

function axis(name, settings = {}) {
  return {
    name, nameLocation: "middle", nameGap: 32, scale: true, axisLine: { onZero: false },
    axisLabel: { formatter: settings.data ? clipped : short, hideOverlap: true },
    splitLine: { lineStyle: { color: "#eef1f4" } }, ...settings,
  };
}

function draw(id, option) {
  let chart = echarts.getInstanceByDom(element(id));
  if (!chart) {
    chart = echarts.init(element(id));
    addEventListener("resize", () => chart.resize());
    chart.getZr().on("dblclick", () => chart.dispatchAction({ type: "dataZoom", start: 0, end: 100 }));
  }
  const grid = { left: 56, right: 40, top: 36, bottom: 44 };
  chart.setOption({ animation: false, color: CATEGORIES, grid, ...option }, { notMerge: true });
}

function fill(id, names, chosen, redraw) {
  element(id).append(...names.map((name) => new Option(name)));
  element(id).selectedIndex = Math.min(chosen, names.length - 1);
  element(id).addEventListener("change", redraw);
}

const chosen = (id) => element(id).selectedIndex;
const all = (points) => [...points.ids.keys()];

// One series of points. Its rows are indices into points. Those of a crowd are drawn fast, and without labels.
function cloud(name, points, rows, color, settings = {}) {
  const [across, up] = [chosen("across"), chosen("up")];
  const crowded = points.ids.length > CROWD && !settings.label;
  return {
    type: "scatter", name, points, rows, large: crowded, largeThreshold: 0, progressive: 0,
    symbolSize: crowded ? 4 : 8, itemStyle: { color, opacity: crowded ? 0.6 : 0.85 }, labelLayout: { hideOverlap: true },
    data: rows.map((row) => {
      const value = [points.at[row][across], points.at[row][up]];
      return crowded ? value : { name: points.ids[row], value };
    }),
    ...settings,
  };
}

function drawClouds(id, clouds, describe) {
  const lines = (item) => describe(clouds[item.seriesIndex].points, clouds[item.seriesIndex].rows[item.dataIndex]);
  const names = [...new Set(clouds.map((series) => series.name).filter(Boolean))];
  draw(id, {
    series: clouds.map(({ points, rows, ...series }) => series),
    legend: { show: names.length > 1, data: names, top: 4, type: "scroll", formatter: clipped },
    tooltip: tooltip(lines),
    xAxis: axis(data.map.axes[chosen("across")]),
    yAxis: axis(data.map.axes[chosen("up")], { nameGap: 44 }),
    dataZoom: [{ type: "inside", xAxisIndex: 0, filterMode: "none" }, { type: "inside", yAxisIndex: 0, filterMode: "none" }],
  });
}

function colouredClouds(settings) {
  const { vertices, colours } = data.map;
  const colouring = colours?.[chosen("colour")];
  if (!colouring) {
    return [cloud("vertices", vertices, all(vertices), BLUE, settings)];
  }
  const { levels, codes, ordered } = colouring;
  const colour = (code) => (ordered ? AMOUNTS[Math.round((code * (AMOUNTS.length - 1)) / Math.max(1, levels.length - 1))] : CATEGORIES[code]);
  const layers = ["(no value)", ...levels].map((name, i) => [name, vertices, all(vertices).filter((row) => codes[row] === i - 1), i ? colour(i - 1) : GREY]);
  return inTurns(layers, settings);
}

function inTurns(layers, settings) {
  const turns = layers[0][1].ids.length > CROWD ? TURNS : 1;
  const share = (rows, turn) => rows.filter((_, i) => i % turns === turn);
  return Array.from({ length: turns }, (_, turn) => layers.map(([name, points, rows, color]) => cloud(name, points, share(rows, turn), color, settings)))
    .flat().filter((series) => series.rows.length);
}

// The points whose ids hold the search text, exact matches first.
function matches(points) {
  const text = element("search").value.trim().toLowerCase();
  const extra = (row) => points.ids[row].length - text.length;
  return text ? all(points).filter((row) => points.ids[row].toLowerCase().includes(text)).sort((a, b) => extra(a) - extra(b)) : [];
}

function drawMap() {
  const { vertices, columns, colours } = data.map;
  const named = (points) => (points.ids.length <= MAX_LABELS ? { label: labelled() } : {});
  const clouds = colouredClouds(named(vertices));
  if (columns.ids.length) {
    clouds.push(cloud("second mode", columns, all(columns), RED, { symbol: "triangle", symbolSize: columns.ids.length > CROWD ? 5 : 11, ...named(columns) }));
  }
  let found = 0;
  for (const points of [vertices, columns]) {
    const rows = matches(points);
    const ring = { color: "transparent", borderColor: INK, borderWidth: 2, opacity: 1 };
    clouds.push(cloud("", points, rows.slice(0, MAX_LABELS), INK, { symbolSize: 13, z: 5, itemStyle: ring, label: { ...labelled(), fontWeight: "bold", backgroundColor: "#fff" } }));
    found += rows.length;
  }
  element("found").textContent = element("search").value.trim() && `${found} found`;
  const facts = (row) => (colours ?? []).slice(0, 8).filter((c) => c.codes[row] >= 0).map((c) => `${c.name}: ${c.levels[c.codes[row]]}`);
  drawClouds("map", clouds, (points, row) => [points.ids[row], ...(points === vertices ? facts(row) : [])]);
}

function drawViews() {
  const pair = [data.map.views[chosen("first")], data.map.views[chosen("second")]];
  const clouds = inTurns(pair.map((view, i) => [view.name, view, all(view), [BLUE, ORANGE][i]]));
  for (const id of data.map.movers ?? []) {
    const ends = { ids: [id, id], at: pair.map((view) => view.at[view.ids.indexOf(id)]), name: pair.map((view) => view.name).join(" to ") };
    if (ends.at.every(Boolean)) {
      const line = cloud("", ends, [0, 1], INK, { type: "line", z: 5, lineStyle: { width: 1 }, symbol: "circle" });
      line.data.forEach((end, i) => (end.itemStyle = { color: [BLUE, ORANGE][i], borderColor: INK }));
      line.data[1].label = { ...labelled(), backgroundColor: "#fff" };
      clouds.push(line);
    }
  }
  drawClouds("views", clouds, (points, row) => [points.ids[row], points.name]);
}

function startMaps({ axes, start, colours, views }) {
  const paired = views?.length > 1;
  const drawBoth = () => (drawMap(), paired && drawViews());
  fill("across", axes, start, drawBoth);
  fill("up", axes, start + 1, drawBoth);
  fill("colour", [...(colours ?? []).map((c) => c.name), "none"], 0, drawMap);
  element("search").addEventListener("input", drawMap);
  if (paired) {
    const names = views.map((view) => view.name);
    fill("first", names, 0, drawViews);
    fill("second", names, names.length - 1, drawViews);
  }
  drawBoth();
}

function drawScree(values) {
  draw("scree", {
    tooltip: tooltip((item) => [`${item.dataIndex + 1}: ${short(item.value)}`]),
    xAxis: axis("dimension", { type: "category", data: values.map((_, i) => String(i + 1)) }),
    yAxis: axis("", { scale: false }),
    series: [{ type: "bar", data: values.map((value, i) => ({ value, itemStyle: { color: i < data.dim ? BLUE : GREY } })) }],
  });
}

function drawShares(shares) {
  draw("shares", {
    tooltip: tooltip((item) => [item.name, `${short(item.value)}%`]),
    xAxis: axis("percent", { scale: false }),
    yAxis: axis("", { type: "category", inverse: true, data: shares.map((s) => s.name) }),
    series: [{ type: "bar", barMaxWidth: 32, data: shares.map((s) => 100 * s.share) }],
  });
}

const records = ({ names, rows }) => rows.map((row) => new Map(names.map((name, k) => [name, row[k]])));
const spelled = (record) => [...record].filter(([, value]) => value !== "").map(([name, value]) => `${name}: ${value}`);
const amount = (record, name) => (record.get(name) ? Number(record.get(name)) : null);

function drawChanges(windows) {
  const bar = (w) => ({ value: amount(w, "score"), itemStyle: { color: w.get("flagged") === "true" ? RED : BLUE } });
  draw("changes", {
    tooltip: tooltip((items) => spelled(windows[items[0].dataIndex]), "axis"),
    xAxis: axis("window", { type: "category", data: windows.map((w) => w.get("window")) }),
    yAxis: [axis("score", { scale: false }), axis("volume", { scale: false, nameGap: 48, splitLine: { show: false } })],
    dataZoom: [{ type: "inside" }],
    series: [
      { type: "bar", data: windows.map(bar) },
      { type: "line", yAxisIndex: 1, showSymbol: false, color: "#7b8794", data: windows.map((w) => amount(w, "volume")) },
    ],
  });
}

function drawTrials(trials) {
  const methods = [...new Set(trials.map((trial) => trial.get("method")))];
  const points = (method) => trials.flatMap((trial, i) => (trial.get("method") === method ? [[i + 1, amount(trial, "score")]] : []));
  draw("trials", {
    legend: { top: 4 },
    tooltip: tooltip((item) => spelled(trials[item.value[0] - 1])),
    xAxis: axis("rank", { minInterval: 1 }),
    yAxis: axis("score", { nameGap: 44 }),
    series: methods.map((name) => ({ type: "scatter", name, data: points(name) })),
  });
}

if (data.changes) drawChanges(records(data.changes));
if (data.map) startMaps(data.map);
if (data.scree) drawScree(data.scree);
if (data.shares?.length > 1) drawShares(data.shares);
if (data.trials) drawTrials(records(data.trials));
