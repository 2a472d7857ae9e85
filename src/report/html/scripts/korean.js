// Browsers break a line between any two Korean syllables. The style that stops them would also stop
// Chinese and Japanese from wrapping, so only text with Hangul gets it.

const HANGUL = /[\uac00-\ud7a3]/;

const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
while (texts.nextNode()) {
  const { nodeValue, parentElement } = texts.currentNode;
  if (HANGUL.test(nodeValue ?? "")) parentElement?.classList.add("korean");
}
