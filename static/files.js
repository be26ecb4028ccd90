// Files in and out. Python is told names and sizes first, and asks for the bytes of those that it accepts.
const offered = [];

export async function readFile({ id }) {
  return new Uint8Array(await offered[id].arrayBuffer());
}

export async function fetchOwn({ path }) {
  const response = await fetch(path, { cache: "no-store" });
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  return new Uint8Array(await response.arrayBuffer());
}

export function download({ name, type }, [bytes]) {
  const href = URL.createObjectURL(new Blob([bytes], { type }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

const offer = (file, path) => ({ id: offered.push(file) - 1, path: path || file.name, size: file.size, written_at: file.lastModified / 1000 });

async function offerEntry(entry) {
  if (entry.isFile) return [offer(await new Promise((done, fail) => entry.file(done, fail)), entry.fullPath.slice(1))];
  const [reader, found] = [entry.createReader(), []];
  // A folder is listed in batches, until one comes back empty.
  for (let batch; (batch = await new Promise((done, fail) => reader.readEntries(done, fail))).length; ) {
    for (const child of batch) found.push(...(await offerEntry(child)));
  }
  return found;
}

export function listenForFiles(send) {
  document.addEventListener("change", ({ target }) => {
    if (!target.dataset.files) return;
    const files = [...target.files].map((file) => offer(file, file.webkitRelativePath));
    if (files.length) send({ ...JSON.parse(target.dataset.files), files });
    target.value = "";
  });
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  document.addEventListener("dragover", (event) => {
    if (hasFiles(event)) event.preventDefault(), document.body.classList.add("dropping");
  });
  document.addEventListener("dragleave", (event) => event.relatedTarget || document.body.classList.remove("dropping"));
  document.addEventListener("drop", async (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    document.body.classList.remove("dropping");
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    const files = await Promise.all(items.map((item) => {
      const entry = item.webkitGetAsEntry();
      return entry?.isDirectory ? offerEntry(entry) : [offer(item.getAsFile())];
    }));
    send({ type: "intake.receive", files: files.flat() });
  });
}
