// Files and folders dropped anywhere on the page are uploaded with a progress bar.
const form = document.getElementById("drop");
const sending = document.getElementById("sending");
const FILES_PER_REQUEST = 200;
const BYTES_PER_REQUEST = 500e6;

async function filesIn(entry) {
  if (/^(\.|~\$)/.test(entry.name)) return [];
  if (entry.isFile) return [await new Promise((resolve, reject) => entry.file(resolve, reject))];
  const reader = entry.createReader();
  const found = [];
  // A folder's entries come a hundred at a time.
  for (let some; (some = await new Promise((resolve, reject) => reader.readEntries(resolve, reject))).length; )
    for (const inner of some) found.push(...(await filesIn(inner)));
  return found;
}

function isTooLarge(file) {
  const isMedia = form.dataset.media.split(" ").some((ending) => file.name.toLowerCase().endsWith(ending));
  return file.size > (isMedia ? form.dataset.mediaLimit * 2 ** 30 : Number(form.dataset.limit));
}

const sizeOf = (files) => files.reduce((sum, file) => sum + file.size, 0);

function inRequests(files) {
  const requests = [];
  for (const file of files) {
    const last = requests.at(-1);
    if (last && last.length < FILES_PER_REQUEST && sizeOf(last) + file.size < BYTES_PER_REQUEST) last.push(file);
    else requests.push([file]);
  }
  return requests;
}

function post(files, report) {
  const body = new FormData(form);
  body.delete("files");
  body.set("quiet", "1");
  for (const file of files) body.append("files", file);
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.upload.onprogress = (event) => report(event.loaded);
    request.onloadend = () => (request.status === 204 ? resolve() : reject());
    request.open("POST", form.action);
    request.send(body);
  });
}

async function upload(files) {
  if (!files.length || !sending.hidden) return;
  const refused = files.filter(isTooLarge).map((file) => file.name);
  document.querySelector("#too-large span").textContent = refused.join(", ");
  document.getElementById("too-large").hidden = !refused.length;
  if (refused.length) return;
  const bar = sending.querySelector("progress");
  let sent = 0;
  sending.hidden = false;
  bar.max = sizeOf(files) || 1;
  try {
    for (const some of inRequests(files)) {
      await post(some, (loaded) => (bar.value = sent + loaded));
      sent += sizeOf(some);
    }
    history.replaceState(null, "", location.pathname);
    location.reload();
  } catch {
    sending.hidden = true;
    document.getElementById("not-sent").hidden = false;
  }
}

form.elements.files.addEventListener("change", (event) => {
  upload([...event.target.files]);
  event.target.value = "";
});
document.addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  form.classList.add("over");
});
document.addEventListener("dragleave", (event) => event.relatedTarget || form.classList.remove("over"));
document.addEventListener("drop", async (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  form.classList.remove("over");
  const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
  const found = items.map((item) => (item.webkitGetAsEntry() ? filesIn(item.webkitGetAsEntry()) : [item.getAsFile()]));
  upload((await Promise.all(found)).flat());
});
