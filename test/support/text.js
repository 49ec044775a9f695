/** A seeded generator of numbers from 0 to 1. */
export function random(seed) {
  let state = seed * 2654435761 + 1;
  return () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
}

const SYLLABLES = "ba ko mi lu te ra no vi da pu ge zo fa ki mu to".split(" ");

/** The made-up word of a given rank. None is a form of another. */
export function word(rank) {
  return `${Array.from((rank + 16).toString(16), (digit) => SYLLABLES[Number.parseInt(digit, 16)]).join("")}x`;
}

/** Sentences whose words follow Zipf's law. */
export function prose(seed, length, vocabulary = 5000) {
  const next = random(seed + 1);
  return Array.from({ length }, (_, n) => word(Math.floor(vocabulary ** next())) + (n % 12 === 11 ? "." : "")).join(
    " ",
  );
}
