// Run from the top of the project, so that it covers scripts outside this folder too.
import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

/** Imports point one way: data < layout < draw < ui. */
function mayNotImport(layer, ...later) {
  const patterns = later.map((name) => `**/${name}/*`);
  return { files: [`viewer/src/${layer}/**/*.ts`], rules: { "no-restricted-imports": ["error", { patterns }] } };
}

export default [
  { ignores: ["build*/"] },
  js.configs.recommended,
  ...typescript.configs.strict.map((config) => ({ ...config, files: ["**/*.ts"] })),
  { languageOptions: { globals: globals.browser }, rules: { eqeqeq: "error", "prefer-const": "error" } },
  { files: ["viewer/**/*.js", "tests/**/*.js"], languageOptions: { globals: globals.node } },
  mayNotImport("data", "layout", "draw", "ui"),
  mayNotImport("layout", "draw", "ui"),
  mayNotImport("draw", "ui"),
];
