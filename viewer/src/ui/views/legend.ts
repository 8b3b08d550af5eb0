/** Explains the colours and marks that this profile's frames have. */
import { INLINED, JIT, KERNEL, KIND_MASK, MARKER, SCRIPT, isWait } from "../../data/profile";
import { CHANGE_STEP_PERCENTS } from "../../rules/colours";
import { Context } from "../context";
import { Child, having, span, styled } from "../widgets/dom";
import { swatch } from "./details";

const key = (label: string, colour: string, mark = "") => span(mark, swatch(colour), label);

export function changeLegend({ palette }: Context): Child[] {
  const step = (label: string, step: number) =>
    styled(span("step", label), { background: palette().ofChange(step), color: palette().labelOn("") });
  const side = (sign: string, direction: number) =>
    CHANGE_STEP_PERCENTS.map((least, i) => step(least ? `${sign}${least}%` : sign, direction * (i + 1)));
  const scale = span("steps", ...side("−", -1).reverse(), step("noise", 0), ...side("+", 1));
  return [span("", "Change, of a box's cost before:"), having(scale, { title: "Each step starts at its figure" })];
}

export function frameLegend({ profile, palette }: Context): Child[] {
  const traits = new Set(profile.frames.traits);
  const colourOf = (traits: number) => palette().ofFrame("", traits);
  const kindKey = (kind: number, label: string) =>
    (traits.has(kind) || traits.has(kind | INLINED)) && key(label, colourOf(kind));
  const truncated = profile.symbols.some(
    ({ name, traits }) => (traits & KIND_MASK) === MARKER && name === "[truncated]",
  );
  return [
    [...traits].some((each) => each & INLINED) && key("inlined", colourOf(INLINED), "inlined"),
    kindKey(SCRIPT, "script"),
    kindKey(JIT, "JIT"),
    kindKey(KERNEL, "kernel"),
    truncated && key("truncated", colourOf(MARKER), "hatched"),
    profile.symbols.some(isWait) && key("waiting", colourOf(MARKER), "hatched"),
  ];
}
