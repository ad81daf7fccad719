// browser.sh appends this script to an HTML report. Each failed check logs a console error.

// A label's bounding box is taller than its glyphs by about this many pixels.
const VERTICAL_TOLERANCE_PX = 2;

function hasOverlap(firstBox, secondBox) {
  return (
    firstBox.left < secondBox.right &&
    secondBox.left < firstBox.right &&
    firstBox.top + VERTICAL_TOLERANCE_PX < secondBox.bottom &&
    secondBox.top + VERTICAL_TOLERANCE_PX < firstBox.bottom
  );
}

function checkLabelLayout(svg) {
  const svgBox = svg.getBoundingClientRect();
  const labels = [...svg.querySelectorAll("text")].map((element) => ({
    text: element.textContent,
    box: element.getBoundingClientRect(),
  }));
  labels.forEach(({ text, box }, index) => {
    if (box.left < svgBox.left || box.right > svgBox.right || box.bottom > svgBox.bottom) {
      console.error(`label '${text}' is clipped by the SVG bounds`);
    }
    for (const earlierLabel of labels.slice(0, index)) {
      if (hasOverlap(box, earlierLabel.box)) {
        console.error(`label '${text}' overlaps label '${earlierLabel.text}'`);
      }
    }
  });
}

function checkDownloadButton(figure) {
  const expectedFileName = `${figure.id}.svg`;
  let actualFileName = "";
  HTMLAnchorElement.prototype.click = function () {
    actualFileName = this.download;
  };
  figure.querySelector("button").click();
  if (actualFileName !== expectedFileName) {
    console.error(`download file name is '${actualFileName}', expected '${expectedFileName}'`);
  }
}

window.addEventListener("load", () => {
  const figures = document.querySelectorAll("figure");
  if (figures.length === 0) console.error("the report contains no <figure> element");
  for (const figure of figures) {
    checkLabelLayout(figure.querySelector("svg"));
    checkDownloadButton(figure);
    if (!figure.querySelector("svg title")) {
      console.error(`figure ${figure.id} has no <title> tooltip`);
    }
  }
  for (const { name } of performance.getEntriesByType("resource")) {
    console.error(`the report requested the external resource ${name}`);
  }
  console.log("probe finished");
});
