/** The page's colours, for its canvases. Those of boxes follow ../rules/colours.ts. */
import { entry } from "../data/arrays";
import { FunctionSymbol, INLINED, JIT, KERNEL, KIND_MASK, MARKER, SCRIPT } from "../data/profile";
import { ColourKind, LABEL_COLOUR, changeColour, frameColour, onDarkPage } from "../rules/colours";

const COLOUR_KINDS = new Map<number, ColourKind>([
  [KERNEL, "kernel"],
  [JIT, "jit"],
  [MARKER, "marker"],
  [SCRIPT, "script"],
]);

export class Palette {
  readonly background: string;
  readonly text: string;
  readonly faintText: string;
  readonly rule: string;
  readonly accent: string;
  readonly dimmed: string;
  readonly wait: string;
  readonly busy: string;
  private readonly known: string[] = [];
  private readonly changes = new Map<number, string>();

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
    this.accent = style.getPropertyValue("--accent");
    this.dimmed = style.getPropertyValue("--dimmed");
    this.wait = style.getPropertyValue("--wait");
    this.busy = style.getPropertyValue("--busy");
  }

  /** `traits` are those of one of its frames, which may be inlined where others are not. */
  ofSymbol(symbol: number, traits = this.symbols[symbol].traits): string {
    const { name, traits: own } = this.symbols[symbol];
    return (this.known[2 * symbol + (traits & INLINED ? 1 : 0)] ??= this.ofFrame(
      name,
      (own & KIND_MASK) | (traits & INLINED),
    ));
  }

  ofFrame(name: string, traits: number): string {
    return this.themed(frameColour(name, COLOUR_KINDS.get(traits & KIND_MASK) ?? "native", Boolean(traits & INLINED)));
  }

  ofChange(step: number): string {
    return entry(this.changes, step, () => this.themed(changeColour(step)));
  }

  labelOn(colour: string): string {
    return colour === this.dimmed ? this.faintText : LABEL_COLOUR;
  }

  private themed(colour: string): string {
    return this.isDark ? onDarkPage(colour) : colour;
  }
}
