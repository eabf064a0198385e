// Places boxes in rows, top to bottom, with arrows that pass between them and never through one.
//
// Boxes take the even rows. An arrow gets a waypoint in each row that it crosses, and its label is
// a waypoint with a width, so labels and long arrows claim their room just as boxes do.

const GAP = 14;
const SWEEPS = 200;

/**
 * `boxes` have `id`, `width` and `height`, and get `x` (their centre) and `y` (their top).
 * `arrows` have `from`, `to` and `width` (their label's), and get `back`, `label` and `points`.
 */
export function layOut(boxes, arrows) {
  const byId = new Map(boxes.map((box) => [box.id, Object.assign(box, { row: 0, ups: [], downs: [] })]));
  rank(byId, arrows);
  const rows = [];
  for (const box of boxes) (rows[box.row] ??= []).push(box);
  for (const arrow of arrows) thread(arrow, byId, rows);
  order(rows);
  spread(rows);
  for (const arrow of [...arrows, ...arrows]) straighten(arrow, rows); // twice, as one makes room for another

  const all = rows.flat();
  const left = Math.min(...all.map((item) => item.x - item.width / 2));
  let y = 0;
  rows.forEach((row, index) => {
    const height = Math.max(...row.map((item) => item.height));
    const lead = index === 0 ? 0 : row.length + rows[index - 1].length > 2 ? 24 : 14; // bends need room
    for (const item of row) Object.assign(item, { x: item.x - left, y: y + lead, bottom: y + lead + height });
    y += lead + height;
  });
  for (const arrow of arrows) arrow.points = trace(arrow);
  return { width: Math.max(...all.map((item) => item.x + item.width / 2)), height: y };
}

/** Mark the arrows that close a cycle, and put each box below all that lead to it by the rest. */
function rank(byId, arrows) {
  const open = new Set();
  const finished = [];
  const leaving = (id) => arrows.filter((arrow) => arrow.from === id);
  const visit = (id) => {
    if (finished.includes(id)) return;
    open.add(id);
    for (const arrow of leaving(id)) {
      if (open.has(arrow.to)) arrow.back = true;
      else visit(arrow.to);
    }
    open.delete(id);
    finished.push(id);
  };
  for (const id of byId.keys()) visit(id);
  for (const arrow of finished.reverse().flatMap(leaving)) {
    const target = byId.get(arrow.to);
    if (!arrow.back) target.row = Math.max(target.row, byId.get(arrow.from).row + 2);
  }
}

function thread(arrow, byId, rows) {
  const [upper, lower] = (arrow.back ? [arrow.to, arrow.from] : [arrow.from, arrow.to]).map((id) => byId.get(id));
  const labelRow = arrow.back ? lower.row - 1 : upper.row + 1;
  arrow.chain = [upper];
  for (let row = upper.row + 1; row < lower.row; row++) {
    const width = row === labelRow ? arrow.width : 0;
    const point = { row, width, height: width && 18, ups: [], downs: [] };
    if (width) arrow.label = point;
    (rows[row] ??= []).push(point);
    arrow.chain.push(point);
  }
  arrow.chain.push(lower);
  // Short forward arrows pull hardest, which keeps the main line of a workflow straight.
  const pull = arrow.back ? 0.05 : arrow.chain.length === 3 ? 1 : 0.2;
  arrow.chain.slice(1).forEach((below, at) => {
    const above = arrow.chain[at];
    const inner = above !== upper && below !== lower;
    above.downs.push({ item: below, pull: inner ? 2 : pull });
    below.ups.push({ item: above, pull: inner ? 2 : pull });
  });
}

/** Sort each row by where its neighbours are, and keep the order with the fewest crossings. */
function order(rows) {
  const number = (row) => row.forEach((item, at) => (item.at = at));
  rows.forEach(number);
  let best = { count: Infinity };
  for (let sweep = 0; sweep < 8; sweep++) {
    const [sequence, side] = sweep % 2 ? [[...rows].reverse(), "downs"] : [rows, "ups"];
    for (const row of sequence) {
      const key = ({ [side]: links, at }) =>
        links.length ? links.reduce((sum, link) => sum + link.item.at, 0) / links.length : at;
      number(row.sort((a, b) => key(a) - key(b)));
    }
    const count = rows.reduce((sum, row) => sum + crossings(row), 0);
    if (count < best.count) best = { count, rows: rows.map((row) => [...row]) };
  }
  rows.splice(0, rows.length, ...best.rows);
}

function crossings(row) {
  const ends = row.flatMap((item) => item.downs.map((link) => link.item.at).sort((a, b) => a - b));
  return ends.reduce((sum, end, at) => sum + ends.slice(at).filter((later) => later < end).length, 0);
}

/** Move everything toward its neighbours. Items that would overlap move together, as one block. */
function spread(rows) {
  for (const item of rows.flat()) item.x = 0;
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    for (const row of sweep % 2 ? [...rows].reverse() : rows) {
      const blocks = [];
      let edge = 0;
      for (const item of row) {
        item.offset = edge + item.width / 2;
        edge += item.width + GAP;
        const block = { items: [item], weight: 1e-6, sum: 0 };
        for (const { item: other, pull } of [...item.ups, ...item.downs]) {
          block.weight += pull;
          block.sum += pull * (other.x - item.offset);
        }
        while (blocks.length && blocks.at(-1).sum / blocks.at(-1).weight >= block.sum / block.weight) {
          const before = blocks.pop();
          block.items.unshift(...before.items);
          block.weight += before.weight;
          block.sum += before.sum;
        }
        blocks.push(block);
      }
      for (const { items, sum, weight } of blocks) for (const item of items) item.x = sum / weight + item.offset;
    }
  }
}

/** Line an arrow's waypoints up, if every row that it crosses has room at the same place. */
function straighten({ chain }, rows) {
  const points = chain.slice(1, -1);
  let [least, most] = [-Infinity, Infinity];
  for (const point of points) {
    const row = rows[point.row];
    const [before, after] = [-1, 1].map((side) => row[row.indexOf(point) + side]);
    if (before) least = Math.max(least, before.x + (before.width + point.width + GAP) / 2);
    if (after) most = Math.min(most, after.x - (after.width + point.width + GAP) / 2);
  }
  const x = Math.min(Math.max(points[points.length >> 1].x, least), most);
  if (least <= most) for (const point of points) point.x = x;
}

/** An arrow's corners, from its source to its target. */
function trace({ chain, back, label }) {
  const [upper, lower] = [chain[0], chain.at(-1)];
  const out = port(upper, upper.downs, chain[1]);
  const waypoints = label || chain.length > 3 ? chain.slice(1, -1) : [];
  const points = [
    [out, upper.y + upper.height],
    [out, upper.bottom],
    ...waypoints.flatMap(({ x, y, bottom }) => [[x, y], [x, bottom]]),
    [port(lower, lower.ups, chain.at(-2)), lower.y],
  ];
  return back ? points.reverse() : points;
}

/** Where an arrow meets a box: straight on if it can, and never where another does. */
function port(box, links, toward) {
  const reach = Math.max(0, (box.face ?? box.width) / 2 - 14);
  const step = Math.min(12, (2 * reach) / links.length);
  const sorted = links.map((link) => link.item).sort((a, b) => a.x - b.x);
  const at = sorted.indexOf(toward);
  const [least, most] = [box.x - reach + at * step, box.x + reach - (sorted.length - 1 - at) * step];
  return Math.min(Math.max(toward.x, least), most);
}
