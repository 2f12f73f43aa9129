
// Ends each component that ui/widgets.py sends a view to. The view comes as bytes of JSON.
export default function unpack(component) {
  const json = new TextDecoder().decode(component.data);
  if (json === component.parentElement.json) return; // so what the reader has unfolded stays so
  component.parentElement.json = json;
  mount({ ...component, data: JSON.parse(json) });
}
