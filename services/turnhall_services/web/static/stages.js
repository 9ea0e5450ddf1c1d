// Adds and removes stages in a tournament's or a contest's form.

import { part } from "./dom.js";

const stages = part("stages");
const later = part("later-stages").content.children;

function offerButtons() {
  part("add-stage").hidden = stages.children.length > later.length;
  part("remove-stage").hidden = stages.children.length === 1;
}

part("add-stage").onclick = () => {
  stages.append(later[stages.children.length - 1].cloneNode(true));
  stages.lastElementChild.querySelector("select").focus();
  offerButtons();
};
part("remove-stage").onclick = () => {
  stages.lastElementChild.remove();
  offerButtons();
  part("add-stage").focus();
};
offerButtons();
