/** Colours. A function's comes from its name and kind alone, so it is the same in every view and profile. */
import { Costs, changeOf } from "../data/costs";
import { FunctionSymbol, JIT, KERNEL, KIND_MASK, MARKER, isWait } from "../data/profile";

/** The first hue of a kind of frame, and how far its hues reach. */
const USER_HUES = [4, 46];
const HUES_OF_KIND = new Map([
  [KERNEL, [198, 34]],
  [JIT, [95, 55]],
]);
const GROWTH_HUE = 4;
const SHRINKAGE_HUE = 214;
const SHADES_OF_CHANGE = 64;

/** FNV-1a, with its bits mixed so that names that differ only at the end still look unlike. */
function hashOf(name: string): number {
  let hash = 0x811c9dc5;
  for (let i = 0; i < name.length; i++) hash = Math.imul(hash ^ name.charCodeAt(i), 0x01000193);
  return Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d) >>> 8;
}

export class Palette {
  readonly background: string;
  readonly text: string;
  readonly faintText: string;
  readonly rule: string;
  readonly neutral: string;
  readonly dimmed: string;
  readonly wait: string;
  readonly busy: string;
  private readonly known: string[] = [];

  /** `style` has the variables of style/theme.css. */
  constructor(
    private readonly symbols: FunctionSymbol[],
    private readonly isDark: boolean,
    style: CSSStyleDeclaration,
  ) {
    this.background = style.getPropertyValue("--background");
    this.text = style.getPropertyValue("--text");
    this.faintText = style.getPropertyValue("--faint-text");
    this.rule = style.getPropertyValue("--rule");
    this.neutral = style.getPropertyValue("--neutral");
    this.dimmed = style.getPropertyValue("--dimmed");
    this.wait = style.getPropertyValue("--wait");
    this.busy = style.getPropertyValue("--busy");
  }

  ofSymbol(symbol: number): string {
    return (this.known[symbol] ??= this.ofFunction(this.symbols[symbol]));
  }

  ofFunction(symbol: FunctionSymbol): string {
    const kind = symbol.traits & KIND_MASK;
    if (kind === MARKER) return isWait(symbol) ? this.wait : this.neutral;
    const hash = hashOf(symbol.name);
    const [first, reach] = HUES_OF_KIND.get(kind) ?? USER_HUES;
    const hue = first + (hash % reach);
    const shade = (hash >> 12) % 10;
    return this.isDark ? `hsl(${hue} 58% ${33 + shade}%)` : `hsl(${hue} ${kind ? 62 : 88}% ${69 + shade}%)`;
  }

  /** Red for growth and blue for shrinkage, at full strength for what is new or has vanished. */
  ofChange(costs: Costs): string {
    const change = changeOf(costs) / (Math.max(Math.abs(costs.total), Math.abs(costs.totalBefore)) || 1);
    const strength = Math.round(Math.min(Math.abs(change), 1) ** 0.7 * SHADES_OF_CHANGE) / SHADES_OF_CHANGE;
    const hue = change > 0 ? GROWTH_HUE : SHRINKAGE_HUE;
    const [saturation, lightness] = this.isDark ? [65, 23 + 20 * strength] : [90, 89 - 21 * strength];
    return `hsl(${hue} ${saturation * Math.sqrt(strength)}% ${lightness}%)`;
  }
}
