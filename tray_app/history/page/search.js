// Finding words, whatever their case and accents.

const PLAIN_LETTERS = { Ø: "O", Ł: "L", Đ: "D", Æ: "AE", Œ: "OE", "’": "'" };

function folded(text) {
  const bare = text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "");
  return bare.toUpperCase().replace(/[ØŁĐÆŒ’]/g, (letter) => PLAIN_LETTERS[letter]);
}

function termsOf(search) {
  return folded(search).split(/\s+/).filter(Boolean);
}

/** `text` as nodes, with each of the terms marked. */
function highlighted(text, terms) {
  if (!terms.length) return [text];
  const letters = text.match(/\P{M}\p{M}*|\p{M}+/gu) ?? [];
  const plain = letters.map(folded);
  const letterAt = plain.flatMap((letter, index) => Array(letter.length).fill(index));
  const [whole, marked] = [plain.join(""), letters.map(() => false)];
  for (const term of terms) {
    for (let at = whole.indexOf(term); at >= 0; at = whole.indexOf(term, at + 1)) {
      marked.fill(true, letterAt[at], letterAt[at + term.length - 1] + 1);
    }
  }
  const nodes = [];
  for (let start = 0, end; start < letters.length; start = end) {
    end = marked.indexOf(!marked[start], start);
    if (end < 0) end = letters.length;
    const piece = letters.slice(start, end).join("");
    nodes.push(marked[start] ? element("mark", {}, piece) : piece);
  }
  return nodes;
}
