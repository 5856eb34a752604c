export const whole = (value: number): string =>
  Math.round(value).toLocaleString("en").replace("-", "−");

export const counted = (count: number, noun: string): string =>
  `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

export const significant = (value: number, digits = 3): string =>
  value.toLocaleString("en", { maximumSignificantDigits: digits });

export const percent = (value: number): string => `${value.toFixed(3)}%`;

export const degrees = (value: number): string => `${value.toFixed(1)}°`;

export const distance = (value: number): string =>
  value > 0 && value < 1e-4 ? value.toExponential(1).replace("-", "−") : significant(value);
