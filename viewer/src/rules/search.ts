/** What a search box finds. src/render/search.c is the same rule, and tests/rules.tsv has the examples. */

/** These are parts of C++ names, and the dialects of regular expressions disagree on them. */
const SIGNS_OF_NAMES = ["()", "[]", "++", "*+"];

function isExpression(query: string): boolean {
  try {
    new RegExp(query);
  } catch {
    return false;
  }
  return !SIGNS_OF_NAMES.some((sign) => query.includes(sign));
}

/**
 * Matches the names that contain the query as it stands, so that any name can be pasted, and those that it
 * matches as a regular expression, if it is one. Case counts only if the query has a capital.
 */
export function searchPattern(query: string): RegExp {
  const literal = query.replace(/[\\^$.|?*+()[\]{}]/g, "\\$&");
  return new RegExp(isExpression(query) ? `${literal}|${query}` : literal, /[A-Z]/.test(query) ? "" : "i");
}
