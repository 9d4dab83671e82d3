import { compareQuantities, parseQuantity, type Quantity } from "../quantity.ts";
import type { Field } from "./field.ts";

export function quantityOf({ text }: Field): Quantity | undefined {
  return text === undefined ? undefined : parseQuantity(text);
}

/** -1, 0 or 1 by value, and NaN, which fails every comparison, unless both are known quantities. */
export function compareAmounts(a: Field, b: Field): number {
  const [first, second] = [quantityOf(a), quantityOf(b)];
  return first && second ? compareQuantities(first, second) : NaN;
}

export function checkPositive(amount: Field): void {
  if ((quantityOf(amount)?.digits ?? 1n) <= 0n) amount.mustBe("greater than zero");
}

export function checkNotNegative(amount: Field): void {
  if ((quantityOf(amount)?.digits ?? 0n) < 0n) amount.mustBe("zero or more");
}
