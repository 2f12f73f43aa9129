// The entry point of a component. ui/widgets/basic.py sends its view as JSON bytes.
export default function unpack(component) {
  const json = new TextDecoder().decode(component.data);
  if (json === component.parentElement.json) return; // keeps expanded sections open
  component.parentElement.json = json;
  mount({ ...component, data: JSON.parse(json) });
}
