// The data pages: selecting rows, playing from a line, upload progress, and moving an anchor.
const byId = (id) => document.getElementById(id);

const seconds = (text) =>
  (text.trim().startsWith("-") ? -1 : 1) *
  text.replace("-", "").replace(",", ".").split(":").reduce((sum, part) => sum * 60 + Number(part), 0);

function written(time) {
  const milliseconds = Math.round(Math.abs(time) * 1000);
  const minutes = String(Math.floor(milliseconds / 60000)).padStart(2, "0");
  const rest = ((milliseconds % 60000) / 1000).toFixed(3).padStart(6, "0").replace(/0{1,2}$/, "");
  return `${time < 0 ? "-" : ""}${minutes}:${rest}`;
}

function moveAnchor(moment, event) {
  if (moment) byId("moment").value = moment;
  if (event) byId("event").value = byId("events").value = event;
  byId("anchor").dispatchEvent(new Event("anchor-moved"));
}

document.addEventListener("click", ({ target }) => {
  const data = target.closest("button")?.dataset ?? {};
  if (data.play) {
    byId("player").currentTime = data.play;
    byId("player").play().catch(() => {}); // the player shows its own failure
  }
  if (data.nudge) moveAnchor(written((seconds(byId("moment").value) || 0) + Number(data.nudge)));
  if ("fromPlayer" in data) moveAnchor(written(byId("player").currentTime));
  if (data.event) {
    if (byId("alone")) byId("alone").checked = "alone" in data;
    moveAnchor(data.moment, data.event);
    byId("moment").focus();
    byId("moment").scrollIntoView({ block: "start", behavior: "smooth" });
  }
});

document.addEventListener("change", ({ target }) => {
  if (target.dataset.ticks) for (const box of document.getElementsByName(target.dataset.ticks)) box.checked = target.checked;
  if (target.id === "events") moveAnchor(byId("utterances").value ? "" : target.selectedOptions[0].dataset.at, target.value);
  if (target.id === "utterances") moveAnchor(target.value);
  if (target.id === "alone") moveAnchor();
});

document.addEventListener("input", ({ target }) => target.id === "moment" && moveAnchor());

document.addEventListener("htmx:xhr:progress", ({ target, detail }) => {
  const bar = target.matches("form[enctype]") && target.querySelector("progress");
  if (bar && detail.total) Object.assign(bar, { hidden: false, value: detail.loaded / detail.total });
});
