// Turns off Streamlit's animations and the caret's blinking, as every frame is drawn in software.

(() => {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(`*, ::before, ::after {
    animation-duration: 0s !important;
    animation-iteration-count: 1 !important;
    transition: none !important;
    caret-animation: manual !important;
  }`);
  document.adoptedStyleSheets.push(sheet);

  const { animate } = Element.prototype; // an expander opens with it
  Element.prototype.animate = function (frames, options) {
    return animate.call(this, frames, { ...options, duration: 0 });
  };
})();
