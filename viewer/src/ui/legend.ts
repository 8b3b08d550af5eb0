/** Explains the colours and marks that this profile's frames have. */
import { Costs } from "../data/costs";
import { INLINED, JIT, KERNEL, KIND_MASK, MARKER, isWait } from "../data/profile";
import { Context } from "./context";
import { swatch } from "./details";
import { Child, span } from "./dom";

export function legend({ profile, palette }: Context, showsChange: boolean): Child[] {
  const key = (label: string, colour: string, mark = "") => span(mark, swatch(colour), label);
  if (showsChange) {
    const change = (totalBefore: number, total: number) =>
      palette().ofChange(Object.assign(new Costs(), { totalBefore, total }));
    return [
      key("grew", change(1, 4)),
      key("same", change(1, 1)),
      key("shrank", change(4, 1)),
      key("vanished", change(1, 0), "hatched"),
    ];
  }
  const traits = new Set(profile.frames.traits);
  const colourOf = (kind: number) => palette().ofFunction({ ...profile.symbols[0], traits: kind });
  const has = (kind: number) => traits.has(kind) || traits.has(kind | INLINED);
  const truncated = profile.symbols.some(
    ({ name, traits }) => (traits & KIND_MASK) === MARKER && name === "[truncated]",
  );
  return [
    [...traits].some((each) => each & INLINED) && key("inlined", colourOf(0), "inlined"),
    has(KERNEL) && key("kernel", colourOf(KERNEL)),
    has(JIT) && key("JIT", colourOf(JIT)),
    truncated && key("truncated", palette().neutral, "hatched"),
    profile.symbols.some(isWait) && key("waiting", palette().wait, "hatched"),
  ];
}
