// Other people's models end in probabilities, in sigmoids or in raw scores, as floats or as bytes.

// What a model's probabilities lack of 1 is the probability of "none of these".
export const KNOWN = 0.5; // the least that they must add up to
export const total = (values) => values.reduce((a, b) => a + b, 0);

export class Scores {
  #raw = false; // once a model has given a raw score, its small ones are raw too

  // A byte stands for scale * (byte - zero).
  constructor(quantisation) {
    this.quantisation = quantisation ?? { scale: 1 / 255, zero: 0 };
  }

  // They add up to 1 at most. What they lack is the probability of "none of these".
  probabilities(output) {
    const { scale, zero } = output instanceof Uint8Array ? this.quantisation : { scale: 1, zero: 0 };
    let values = Array.from(output, (value) => scale * (value - zero));
    if (!values.every(Number.isFinite)) throw new Error("gave no usable numbers for this picture.");
    this.#raw ||= values.some((value) => value < -0.001 || value > 1.001);
    if (values.length === 1) values.unshift(this.#raw ? 0 : 1 - values[0]);
    if (this.#raw) {
      const most = values.reduce((a, b) => Math.max(a, b));
      values = values.map((value) => Math.exp(value - most));
    }
    const divisor = Math.max(total(values), 1);
    return values.map((value) => value / divisor);
  }
}
