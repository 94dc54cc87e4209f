"use strict";
// Names come from users' files, so they enter the page only as text nodes, or escaped for Plotly.
const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const state = { sample: data.samples[0], mirna: null, row: null, order: 1, falling: true };
const LABELLED = 40;
const SIGNIFICANT = 0.05;
const unit = data.unit ? ", " + data.unit : "";

function make(tag, attributes, children = [], svg = false) {
  const node = svg ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
const shape = (tag, attributes, children) => make(tag, attributes, children, true);
const escaped = (text) => make("span", {}, [text]).innerHTML;
const shown = (value) => (value === null ? "" : value !== 0 && Math.abs(value) < 1e-3 ? value.toExponential(1) : String(value));

function link(text, action) {
  const button = make("button", { class: "link" }, [text]);
  button.onclick = action;
  return button;
}

function fillTable(id, headings, numeric, rows, chosen) {
  const cell = (tag) => (value, i) =>
    make(tag, numeric(i) ? { class: "number" } : {}, [typeof value === "number" || value === null ? shown(value) : value]);
  byId(id).replaceChildren(
    make("thead", {}, [make("tr", {}, headings.map(cell("th")))]),
    make("tbody", {}, rows.map((row, i) => make("tr", i === chosen ? { class: "chosen" } : {}, row.map(cell("td"))))),
  );
}

const HEADINGS = ["miRNA", "predicted" + unit, "95% from", "to", "validated r", "RMSE, log2", "targets", "main predictors"];

// The words of a miRNA's name, as the graph's index of names has them.
const nameWords = (text) =>
  data.replaced.reduce((name, [old, by]) => name.replaceAll(old, by), text.normalize("NFKD").toLowerCase()).match(/[\p{L}\p{N}]+/gu) ?? [];

// The miRNAs that the typed name means or, if it means none, those whose name or predictors hold the text.
function found() {
  const text = byId("search").value.trim().toLowerCase(), words = nameWords(text), key = [...words].sort().join(" ");
  const named = data.mirnas.filter((m) => m.keys.includes(key));
  const holds = (m) => (words.length && nameWords(m.name).join(" ").includes(words.join(" "))) || (m.name + " " + m.predictors).toLowerCase().includes(text);
  return new Set(named.length ? named : data.mirnas.filter(holds));
}

function profileRows() {
  const s = state.sample, wanted = found(), k = state.order;
  return data.mirnas
    .map((m, i) => [m.name, s.predicted[i], s.low[i], s.high[i], s.r[i], s.rmse[i], m.targets, m.predictors])
    .filter((_, i) => wanted.has(data.mirnas[i]))
    .sort((a, b) => (typeof a[k] === "string" ? a[k].localeCompare(b[k], "en", { numeric: true }) : a[k] - b[k]) * (state.falling ? -1 : 1));
}

const toTop = (id) => byId(id).closest(".scroll, #map").scrollTo(0, 0);

function startProfile() {
  drawProfile();
  toTop("profile");
}

function drawProfile() {
  const rows = profileRows();
  const sortBy = (k) => () => {
    Object.assign(state, { order: k, falling: state.order === k ? !state.falling : k > 0 });
    startProfile();
  };
  const open = (name) => link(name, () => chooseMirna(data.mirnas.find((m) => m.name === name)));
  fillTable(
    "profile",
    HEADINGS.map((heading, k) => link(heading, sortBy(k))),
    (k) => k > 0 && k < 7,
    rows.map(([name, ...rest]) => [open(name), ...rest]),
    rows.findIndex((row) => row[0] === state.mirna?.name),
  );
  byId("count").textContent = rows.length + " of " + data.mirnas.length + " miRNAs";
}

function download() {
  // A spreadsheet would run text that begins like a formula.
  const safe = (value) => (typeof value === "string" ? value.replace(/[\t\r\n"]/g, " ").replace(/^\s*[=+@-]/, "'$&") : value);
  const header = ["sample", "mirna", "predicted", "low", "high", "r", "rmse", "targets", "predictors"];
  const lines = [header, ...profileRows().map((row) => [state.sample.name, ...row])].map((row) => row.map(safe).join("\t") + "\n");
  make("a", { href: URL.createObjectURL(new Blob(lines)), download: "predicted-mirnas.tsv" }).click();
}

function bubbleLabels() {
  const { data: [trace], layout: { xaxis, yaxis } } = byId("bubbles");
  const within = (value, [low, high]) => value >= low && value <= high;
  const inView = trace.x.map((x, i) => within(x, xaxis.range) && within(trace.y[i], yaxis.range));
  const few = inView.filter(Boolean).length <= LABELLED;
  Plotly.restyle("bubbles", { text: [trace.hovertext.map((name, i) => (few && inView[i] ? name : ""))] });
}

function drawBubbles() {
  const s = state.sample, x = s.predicted.map((level) => Math.log2(1 + level)), top = Math.max(...x, 1);
  const validated = s.r.some((r) => r !== null);
  const trace = {
    x, y: s.r.map((r) => r ?? 0), customdata: s.predicted, hovertext: data.mirnas.map((m) => escaped(m.name)),
    mode: "markers+text", textposition: "top center",
    hovertemplate: "%{hovertext}<br>predicted: %{customdata}" + (validated ? "<br>validated r: %{y:.2f}" : "") + "<extra></extra>",
    marker: { size: x.map((level) => 5 + (27 * level) / top), color: "{{ palette.PREDICTED }}", opacity: 0.45, line: { color: "white", width: 1 } },
  };
  const layout = {
    height: 480, margin: { t: 20, r: 10 }, hovermode: "closest", font: { family: "system-ui, sans-serif" },
    xaxis: { title: { text: "log2(1 + predicted level" + escaped(unit) + ")" }, zeroline: false },
    yaxis: { title: { text: validated ? "validated r of the miRNA's model" : "not validated on other tissues" }, showticklabels: validated },
  };
  Plotly.react("bubbles", [trace], layout).then(bubbleLabels);
}

function chooseMirna(mirna) {
  Object.assign(state, { mirna, row: null });
  byId("enrichment").hidden = false;
  byId("pathway").hidden = true;
  byId("enrichment-title").textContent = "Pathways of the targets of " + mirna.name;
  byId("enrichment-note").textContent = mirna.enriched.length
    ? "Its " + mirna.targets + " known targets against those of other miRNAs: the best pathways, then the best that have a map. " +
      "The adjusted p is the share of the " + data.peers + " miRNAs nearest in target counts that have any pathway as enriched. " +
      (mirna.enriched.some(([, , , , , p]) => p <= SIGNIFICANT) ? "" : "None reaches " + SIGNIFICANT + ", so these show where its targets lie, and no more. ") +
      "Click one to see its genes."
    : mirna.targets ? "None of its " + mirna.targets + " known targets is in a loaded pathway." : "The graph holds no target of this miRNA.";
  drawProfile();
  drawEnrichment();
  toTop("pathways");
  byId("enrichment").scrollIntoView({ block: "nearest" });
}

function drawEnrichment() {
  const choose = (row) => () => {
    state.row = row;
    drawEnrichment();
    drawPathway();
    toTop("map");
    byId("pathway").scrollIntoView();
  };
  const rows = state.mirna.enriched.map((row) => {
    const [id, size, overlap, expected, fold, p] = row, pathway = data.pathways[id];
    return [link(pathway.name, choose(row)), pathway.library, pathway.map ? "map" : "", size, overlap, expected, fold, p];
  });
  const headings = rows.length ? ["pathway", "library", "", "genes", "targets among them", "expected", "fold", "adjusted p"] : [];
  fillTable("pathways", headings, (k) => k > 2, rows, state.mirna.enriched.indexOf(state.row));
}

function colour(value, median = state.sample.median) {
  if (value === null) return "#dddddd";
  const share = byId("colouring").value === "sign" ? (value >= 1 ? 1 : -1) : Math.max(-1, Math.min(1, Math.log2(value / median) / 5));
  // At most this much of the colour, so that a gene's name can be read on it.
  return "color-mix(in srgb, " + (share > 0 ? "{{ palette.UP }} " : "{{ palette.DOWN }} ") + Math.round(65 * Math.abs(share)) + "%, white)";
}

function tiles(genes) {
  const boxes = genes.map((gene, i) => (
    { x: 60 + (i % 10) * 108, y: 25 + Math.floor(i / 10) * 36, width: 98, height: 26, label: data.genes[gene], kind: "gene", genes: [gene] }
  ));
  return { width: 1092, height: 50 + Math.floor((genes.length - 1) / 10) * 36, boxes, lines: [] };
}

function drawBox(box, targets) {
  const frame = { x: box.x - box.width / 2, y: box.y - box.height / 2, width: box.width, height: box.height };
  const isGene = box.kind === "gene", isTarget = box.genes.some((gene) => targets.includes(gene));
  const isPredicted = (gene) => data.smallRnas.includes(gene) && state.sample.genes[gene] !== null;
  const level = (gene) => (isPredicted(gene) ? state.sample.genes[gene] + unit + ", predicted" : state.sample.genes[gene] ?? "not measured");
  const about = (gene) => data.genes[gene] + ": " + level(gene) + (targets.includes(gene) ? " (target)" : "");
  // A box that stands for several genes has a stripe for each.
  const stripes = box.genes.map((gene, i) => shape(
    "rect",
    { ...frame, x: frame.x + (i * box.width) / box.genes.length, width: box.width / box.genes.length,
      fill: colour(state.sample.genes[gene], isPredicted(gene) ? state.sample.medianMirna : state.sample.median),
      class: "gene", "data-gene": data.genes[gene] },
    [shape("title", {}, [about(gene)])],
  ));
  const outline = shape("rect", {
    ...frame, rx: box.kind === "pathway" || box.kind === "compound" ? 7 : 0, class: isTarget ? "target" : "",
    fill: stripes.length || box.kind === "shape" || box.kind === "label" ? "none" : isGene ? colour(null) : "white",
    stroke: isTarget ? "black" : box.kind === "label" ? "none" : "#9aa3b0", "stroke-width": isTarget ? 2.6 : 0.8,
    ...(box.genes.some(isPredicted) ? { stroke: "black", "stroke-dasharray": "3 2" } : {}),
  });
  const lines = isGene ? [box.label] : box.label.match(new RegExp("\\S.{0," + Math.max(Math.round(box.width / 5.2), 8) + "}(?=\\s|$)|\\S+", "g")) ?? [];
  const size = isGene ? Math.max(5, Math.min(11, (1.55 * box.width) / Math.max(box.label.length, 1))) : 10;
  const texts = lines.map((line, i) => shape(
    "text",
    { x: box.x, y: box.y + (i - (lines.length - 1) / 2) * 11, "font-size": size, "text-anchor": "middle", "dominant-baseline": "central" },
    [line],
  ));
  return shape("g", {}, [...stripes, outline, ...texts]);
}

function drawLine(line, boxes) {
  // KGML joins the centres of boxes, where an arrowhead would be hidden. Stop at the edge.
  const points = line.points.map((point) => [...point]), end = points.at(-1), before = points.at(-2);
  const box = before && boxes.find((each) => each.x === end[0] && each.y === end[1]);
  if (box) {
    const dx = before[0] - end[0], dy = before[1] - end[1];
    const step = Math.min(1, box.width / 2 / Math.abs(dx), box.height / 2 / Math.abs(dy)) || 0;
    points[points.length - 1] = [end[0] + dx * step, end[1] + dy * step];
  }
  return shape("polyline", { points: points.join(" "), fill: "none", stroke: "#8a93a0", "marker-end": line.arrow ? "url(#" + line.arrow + ")" : "none" });
}

function drawPathway() {
  if (!state.row) return;
  const pathway = data.pathways[state.row[0]], targets = state.row.at(-1), map = pathway.map ?? tiles(targets);
  const head = (id, d) => shape("marker", { id, markerWidth: 9, markerHeight: 9, refX: 8, refY: 4.5, orient: "auto" }, [shape("path", { d, fill: "#596273" })]);
  byId("pathway").hidden = false;
  byId("pathway-title").textContent = pathway.name;
  byId("pathway-note").textContent = "Gene expression in " + state.sample.name + ". " + (pathway.map
    ? "A thick outline marks a target of " + state.mirna.name + "." + (map.boxes.some((box) => box.genes.some((gene) => data.smallRnas.includes(gene)))
      ? " RNA-seq does not measure miRNAs, so a dashed box shows the predicted level, against the median predicted miRNA." : "")
    : "No map (KGML or GPML) of this pathway is loaded, so only the targets of " + state.mirna.name + " in it are shown.");
  const middle = state.sample.median;
  const keys = byId("colouring").value === "sign" ? [[1, "1 or more"], [0, "below 1"]] : [[middle / 32, "1/32 or less"], [middle, "median"], [middle * 32, "32 times"]];
  byId("legend").replaceChildren(
    ...[...keys, [null, "not measured"]].flatMap(([value, text]) => [make("span", { class: "swatch", style: "background:" + colour(value) }), text + " "]),
  );
  byId("map").replaceChildren(shape("svg", { viewBox: [0, 0, map.width, map.height].join(" "), width: byId("zoom").value + "%", display: "block" }, [
    shape("defs", {}, [head("arrow", "M1 1.5L8 4.5L1 7.5z"), head("inhibits", "M6.5 0H8V9H6.5z")]),
    ...map.lines.map((line) => drawLine(line, map.boxes)),
    ...map.boxes.map((box) => drawBox(box, targets)),
  ]));
}

function standing(sample) {
  if (sample.trained) return "The model was trained on this sample, so this profile is a fit to its measured one, not a prediction.";
  if (sample.familiar) return "This sample is like the training tissue " + sample.tissue + ". Intervals and r come from validation by patient.";
  return "This sample is unlike every training tissue, in tissue or in protocol; the nearest is " + sample.tissue + ". " + (data.validatedByTissue
    ? "Intervals and r are those of an unseen tissue, so take the profile as a rough guide."
    : "The model was never validated on another tissue, so it has no intervals and no r, and its error here is unknown.");
}

function chooseSample() {
  state.sample = data.samples[byId("sample").selectedIndex];
  byId("standing").textContent = standing(state.sample);
  drawBubbles();
  startProfile();
  drawPathway();
}

byId("sample").append(...data.samples.map((sample) => make("option", {}, [sample.name])));
byId("sample").onchange = chooseSample;
byId("search").oninput = startProfile;
byId("download").onclick = download;
byId("colouring").onchange = byId("zoom").oninput = drawPathway;
chooseSample();
byId("bubbles").on("plotly_click", (event) => chooseMirna(data.mirnas[event.points[0].pointIndex]));
byId("bubbles").on("plotly_relayout", bubbleLabels);
