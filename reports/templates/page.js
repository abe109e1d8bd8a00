// Draws the page's charts, and makes them act as one.
(async () => {
  const read = id => document.getElementById(id).textContent;
  const darkColours = JSON.parse(read("dark-colours"));
  const figures = JSON.parse(read("figures"));
  const boxes = [...document.querySelectorAll(".chart")];
  const dark = matchMedia("screen and (prefers-color-scheme: dark)");
  const finger = matchMedia("(pointer: coarse)");
  const config = {
    responsive: true, displayModeBar: false, showSendToCloud: false, showTips: false,
    doubleClick: "reset",
  };
  // A trace's legend group names its strategy, if it belongs to one.
  const isStrategy = group => /^strategy-\d+$/.test(group ?? "");
  const hidden = new Set();
  let printing = false;

  const recoloured = (key, value) => {
    if (typeof value !== "string" || key === "name" || key === "text") return value;
    const [, colour, opacity] = value.match(/^(rgba\(\d+,\d+,\d+,|#[0-9a-f]{6}$)(.*)/) ?? [];
    return colour in darkColours ? darkColours[colour] + opacity : value;
  };

  // A viewBox lets print scale a chart that was drawn for the screen.
  const makeScalable = box => box.querySelectorAll(".main-svg").forEach(svg =>
    svg.setAttribute("viewBox", `0 0 ${svg.getAttribute("width")} ${svg.getAttribute("height")}`));

  const resetButton = box => box.parentElement.querySelector(".reset");
  const isInView = box => !box.closest("details:not([open]), [hidden]");

  async function draw(box) {
    const source = JSON.stringify(figures[boxes.indexOf(box)]);
    const {data, layout} = JSON.parse(source, dark.matches && !printing ? recoloured : undefined);
    for (const trace of data) if (hidden.has(trace.legendgroup)) trace.visible = "legendonly";
    // On a touch screen a drag must scroll the page.
    layout.dragmode = finger.matches ? false : "zoom";
    const drawn = Plotly.newPlot(box, data, layout, config);
    resetButton(box).hidden = true;
    makeScalable(box);
    await drawn;
    makeScalable(box);
    box.on("plotly_afterplot", () => makeScalable(box));
    box.on("plotly_relayout", change => {
      if (Object.keys(change).some(key => key.includes(".range["))) resetButton(box).hidden = false;
    });
    box.on("plotly_doubleclick", () => { resetButton(box).hidden = true; });
    box.on("plotly_legendclick", ({data, curveNumber}) => {
      const group = data[curveNumber].legendgroup;
      if (isStrategy(group)) setTimeout(() => toggle(group));
      return !isStrategy(group);
    });
  }

  // One at a time from the top, so that the first shows while the rest are still to come.
  async function drawAll(again) {
    delete document.body.dataset.drawn;
    for (const box of boxes) {
      if (again && box.data) Plotly.purge(box);
    }
    for (const box of boxes) {
      if (box.data || !isInView(box)) continue;
      await draw(box);
      await new Promise(resume => setTimeout(resume));
    }
    document.body.dataset.drawn = "yes";
  }

  function toggle(group) {
    hidden.delete(group) || hidden.add(group);
    const shown = !hidden.has(group);
    for (const part of document.querySelectorAll(`figure[data-group="${group}"]`)) {
      part.hidden = !shown;
    }
    for (const box of document.querySelectorAll(`input[data-group="${group}"]`)) box.checked = shown;
    for (const box of boxes.filter(each => each.data && isInView(each))) {
      const own = [...box.data.keys()].filter(at => box.data[at].legendgroup === group);
      if (own.length) Plotly.restyle(box, {visible: shown || "legendonly"}, own);
      Plotly.Plots.resize(box);
    }
    // Charts out of view are drawn afresh when they come back.
    for (const box of boxes.filter(each => each.data && !isInView(each))) Plotly.purge(box);
    drawAll();
  }

  for (const box of boxes) resetButton(box).onclick = () => draw(box);
  for (const box of document.querySelectorAll("input[data-group]")) {
    box.onchange = () => toggle(box.dataset.group);
  }
  const folds = [...document.querySelectorAll("details")];
  for (const fold of folds) fold.ontoggle = () => drawAll();
  dark.onchange = () => printing || drawAll(true);

  // Paper is white, and cannot be unfolded.
  let folded = [];
  addEventListener("beforeprint", () => {
    printing = true;
    folded = folds.filter(fold => !fold.open);
    for (const fold of folded) fold.open = true;
    boxes.filter(isInView).forEach(draw);
  });
  addEventListener("afterprint", () => {
    printing = false;
    for (const fold of folded) fold.open = false;
    drawAll(true);
  });

  await drawAll();
})();
