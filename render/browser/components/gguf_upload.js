// A GGUF is gigabytes, and its tokenizer is in its header. So uploaders are given only its start.

const HEADER_BYTES = 32 * 2 ** 20;

function isLongGguf(file) {
  return /\.gguf$/i.test(file.name) && file.size > HEADER_BYTES;
}

function shortened(file) {
  if (!isLongGguf(file)) return file;
  const start = new File([file.slice(0, HEADER_BYTES)], file.name);
  return Object.defineProperty(start, "webkitRelativePath", { value: file.webkitRelativePath });
}

/** Runs before Streamlit's own handlers, and hands them the shortened files instead. */
function shortenUploads(event) {
  const zone = event.target.closest?.('[data-testid="stFileUploaderDropzone"]');
  const files = [...((event.dataTransfer ?? event.target).files ?? [])];
  if (!zone || !files.some(isLongGguf)) return;
  const input = zone.querySelector("input[type=file]");
  const transfer = new DataTransfer();
  for (const file of files) transfer.items.add(shortened(file));
  input.files = transfer.files;
  if (event.type === "drop") {
    event.preventDefault();
    event.stopPropagation();
    zone.dispatchEvent(new DragEvent("dragleave", { bubbles: true }));
    input.dispatchEvent(new Event("change", { bubbles: true }));
  }
}

export default function mount() {
  for (const type of ["change", "drop"]) window.addEventListener(type, shortenUploads, true);
  return () => {
    for (const type of ["change", "drop"]) window.removeEventListener(type, shortenUploads, true);
  };
}
