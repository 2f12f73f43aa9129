function mount({ parentElement, data }) {
  redraw(rootOf(parentElement, "contrast"), drawContrast(data));
}
