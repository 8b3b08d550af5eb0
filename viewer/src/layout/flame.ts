/** Lays out the part of a tree that is in view, with at most one box for each pixel of a row. */
import { partitionPoint } from "../data/arrays";
import { TreeNode } from "../data/tree";
import { Box, ROW_HEIGHT, Viewport, toPixels } from "./viewport";

export function layOutFlame(root: TreeNode, viewport: Viewport): Box<TreeNode>[] {
  const left = (node: TreeNode) => Math.max(Math.round(toPixels(viewport, node.offset)), 0);
  const right = (node: TreeNode) => Math.min(Math.round(toPixels(viewport, node.offset + node.size)), viewport.width);
  const boxes: Box<TreeNode>[] = [];
  const pending = root.size ? [root] : [];
  for (let node; (node = pending.pop());) {
    const y = node.depth * ROW_HEIGHT - viewport.top;
    let x = left(node);
    const end = right(node);
    if (y > -ROW_HEIGHT) boxes.push({ x, y, width: end - x, subject: node });
    if (y + ROW_HEIGHT >= viewport.height) continue;
    const { children } = node;
    for (let next = 0; x < end && next < children.length;) {
      if (right(children[next]) <= x) next = partitionPoint(next, children.length, (i) => right(children[i]) <= x);
      if (next === children.length) break;
      pending.push(children[next]);
      x = right(children[next++]);
    }
  }
  return boxes;
}
