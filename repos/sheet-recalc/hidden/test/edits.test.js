'use strict';

const assert = require('node:assert/strict');
const test = require('node:test');

const { Sheet } = require('../src/sheet');

const sheetOf = (cells, options) => Sheet.load(JSON.stringify({ format: 1, cells }), options);
const inputs = (sheet) => JSON.parse(sheet.save()).cells;

for (const [row, count, expected] of [
  [2, 1, 'B3:B6'], [2, 2, 'B2:B5'], [3, 2, 'B3:B5'], [4, 1, 'B4:B6'], [4, 3, 'B4:B4'], [5, 2, 'B4:B5'], [5, 3, 'B4:B4'],
  [7, 1, 'B4:B6'], [6, 5, 'B4:B5'], [8, 2, 'B4:B7'], [4, 4, '#REF!'], [3, 6, '#REF!'],
]) {
  test(`deleting ${count} from row ${row} turns B4:B7 into ${expected}, until it is undone`, () => {
    const cells = { A1: '=sum( b4:b7 )', B3: '1', B4: '2', B5: '4', B6: '8', B7: '16', B8: '32', B11: '64' };
    const sheet = sheetOf(cells);
    sheet.deleteRows(row, count);
    const after = inputs(sheet);
    assert.equal(after.A1, row === 8 ? cells.A1 : `=SUM(${expected})`);
    sheet.undo();
    assert.deepEqual([inputs(sheet), sheet.value('A1')], [cells, 30]);
    sheet.redo();
    assert.deepEqual(inputs(sheet), after);
  });
}

test('the same holds for columns, and for fixed references', () => {
  const cells = { A1: '=SUM($B$2:D$3)', B2: '1', C2: '2', D3: '4', E2: '8' };
  const sheet = sheetOf(cells);
  sheet.deleteColumns('D');
  assert.deepEqual([sheet.input('A1'), sheet.value('A1')], ['=SUM($B$2:C$3)', 3]);
  sheet.deleteColumns('B');
  assert.deepEqual([sheet.input('A1'), sheet.value('A1')], ['=SUM($B$2:B$3)', 2]);
  sheet.undo();
  sheet.undo();
  assert.deepEqual([inputs(sheet), sheet.value('A1')], [cells, 7]);
});

test('a total directly under its block does not swallow itself', () => {
  const sheet = sheetOf({ A1: '1', A2: '2', A3: '4', A4: '=SUM(A1:A3)' });
  sheet.deleteRows(3);
  assert.equal(sheet.value('A3'), 3);
  sheet.undo();
  assert.equal(sheet.value('A4'), 7);
});

test('undoing an insertion gives back what was typed', () => {
  const cells = { A1: '= (a3) + 1.50', A2: '= 1 + a1', A3: '2' };
  const sheet = sheetOf(cells);
  sheet.insertRows(3, 2);
  assert.deepEqual(inputs(sheet), { A1: '=A5+1.5', A2: '= 1 + a1', A5: '2' });
  sheet.undo();
  assert.deepEqual(inputs(sheet), cells);
});

test('every row of a range is watched, wherever the range lies', () => {
  for (const [top, bottom] of [[1, 16], [1, 17], [16, 17], [10, 20], [15, 34], [17, 32], [30, 66], [33, 33], [120, 130]]) {
    const sheet = sheetOf({ B1: `=SUM(A${top}:A${bottom})`, C1: '=B1*2' });
    for (let row = top; row <= bottom + 1; row++) {
      sheet.set(`A${row}`, '1');
      assert.equal(sheet.value('C1'), 2 * (Math.min(row, bottom) - top + 1), `A${row} in A${top}:A${bottom}`);
    }
  }
});

test('a cycle through the end of a range comes and goes', () => {
  const sheet = sheetOf({ A14: '5', B1: '=SUM(A14:A18)', C1: '=B1' });
  sheet.set('A18', '=B1');
  assert.deepEqual(['A18', 'B1', 'C1'].map((address) => sheet.value(address)), ['#CYCLE!', '#CYCLE!', '#CYCLE!']);
  sheet.set('A18', '');
  assert.equal(sheet.value('C1'), 5);
});

test('typing works out only what refers to the cell, once each', () => {
  const calls = [];
  const RATE = (label, amount) => (calls.push(label), amount);
  const cells = { B1: '=RATE("sum",SUM(A12:A20))', B2: '=RATE("both",B1+A19)', B3: '=RATE("other",SUM(A21:A40))' };
  const sheet = sheetOf({ ...cells, B4: '=RATE("replaced",SUM(A15:A19))' }, { functions: { RATE } });
  sheet.set('B4', '0');
  calls.length = 0;
  sheet.set('A19', '3');
  sheet.set('A11', '3');
  sheet.set('C19', '3');
  assert.deepEqual([calls, sheet.value('B2')], [['sum', 'both'], 6]);
});

for (const [typed, written] of [
  ['A1 - (B1 - C1)', 'A2-(B2-C2)'],
  ['A1 - (B1 + C1)', 'A2-(B2+C2)'],
  ['A1 / (B1 * C1)', 'A2/(B2*C2)'],
  ['A1 / (B1 / C1)', 'A2/(B2/C2)'],
  ['A1 ^ (B1 ^ C1)', 'A2^(B2^C2)'],
  ['A1 = (B1 < C1)', 'A2=(B2<C2)'],
  ['-(A1 ^ C1)', '-(A2^C2)'],
  ['-(A1 * C1) ^ 2', '-(A2*C2)^2'],
  ['(-A1) ^ C1', '-A2^C2'],
  ['(A1 ^ B1) ^ C1', 'A2^B2^C2'],
  ['(A1 - B1) - (C1 * 2)', 'A2-B2-C2*2'],
  ['(A1 + B1) * -(C1)', '(A2+B2)*-C2'],
  ['(A1 & B1) + 1', '(A2&B2)+1'],
  ['if(true, "say ""a"" " & (A1 + 1), false)', 'IF(TRUE,"say ""a"" "&A2+1,FALSE)'],
]) {
  test(`${typed} keeps its meaning when it is written out`, () => {
    const cells = { A1: '5', B1: '3', C1: '2', D1: `=${typed}` };
    const sheet = sheetOf(cells);
    const value = sheet.value('D1');
    sheet.insertRows(1);
    assert.equal(sheet.input('D2'), `=${written}`);
    assert.deepEqual([sheet.value('D2'), Sheet.load(sheet.save()).value('D2')], [value, value]);

    const other = sheetOf(cells);
    other.copy('D1', 'D2');
    assert.equal(other.input('D2'), `=${written}`);
  });
}

/** Repeatable random choices: `below(n)` is a whole number under n, and `pick(list)` is an item. */
function dice(seed) {
  let state = Math.imul(seed, 0x9e3779b1);
  const below = (n) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * n);
  };
  return { below, pick: (list) => list[below(list.length)] };
}

// The model names each row and column once and for all, so its formulas never need rewriting: a range is
// the lines that it has, and only an insertion between two of them adds to it.

const OPERATORS = { '+': (a, b) => a + b, '-': (a, b) => a - b, '*': (a, b) => a * b };

class Model {
  lines = { row: Array.from({ length: 120 }, (_, id) => id), column: Array.from({ length: 26 }, (_, id) => id) };
  cells = [];
  nextId = 1000;

  address({ row, column }) {
    return String.fromCharCode(65 + this.lines.column.indexOf(column)) + (this.lines.row.indexOf(row) + 1);
  }

  text(node) {
    if (node.operator) return `(${this.text(node.left)} ${node.operator} ${this.text(node.right)})`;
    if (!node.row) return String(node.number);
    const corner = (end) => this.address({ row: node.row.at(end), column: node.column.at(end) });
    return node.single ? corner(0) : `sum(${corner(0)}:${corner(-1)})`;
  }

  areas(node) {
    return node.operator ? [...this.areas(node.left), ...this.areas(node.right)] : node.row ? [node] : [];
  }

  inside(area) {
    return this.cells.filter((cell) => area.row.includes(cell.row) && area.column.includes(cell.column));
  }

  splice(axis, at, count) {
    const lines = this.lines[axis];
    if (count > 0) lines.splice(at, 0, ...Array.from({ length: count }, () => this.nextId++));
    else lines.splice(at, -count);
    this.cells = this.cells.filter((cell) => lines.includes(cell[axis]));
    for (const area of this.cells.flatMap((cell) => this.areas(cell.node))) {
      const left = area[axis].map((id) => lines.indexOf(id)).filter((index) => index >= 0);
      area[axis] = left.length > 0 ? lines.slice(left[0], left.at(-1) + 1) : [];
    }
  }

  value(cell, known, path = []) {
    if (path.includes(cell)) return '#CYCLE!';
    if (!known.has(cell)) {
      const sources = this.areas(cell.node).flatMap((area) => this.inside(area));
      const cyclic = sources.some((source) => this.value(source, known, [...path, cell]) === '#CYCLE!');
      const number = (node) => {
        if (node.operator) return OPERATORS[node.operator](number(node.left), number(node.right));
        if (!node.row) return node.number;
        if (node.row.length === 0 || node.column.length === 0) return NaN;
        return this.inside(node).reduce((sum, source) => sum + Number(known.get(source)), 0);
      };
      const result = cyclic ? null : number(cell.node) + 0;
      known.set(cell, cyclic ? '#CYCLE!' : Number.isNaN(result) ? '#REF!' : result);
    }
    return known.get(cell);
  }
}

test('random editing agrees with a model whose cells never move', () => {
  for (let seed = 1; seed <= 5; seed++) {
    const { below, pick } = dice(seed);
    const sheet = new Sheet();
    let model = new Model();
    const done = [];
    let undone = [];
    const snapshot = () => ({ state: structuredClone({ ...model }), inputs: inputs(sheet) });

    function formula(depth) {
      if (depth > 0) return { operator: pick(['+', '-', '-', '*']), left: formula(0), right: formula(below(depth + 1)) };
      const single = below(3) === 0;
      const span = (axis, start, most) => model.lines[axis].slice(start, start + 1 + (single ? 0 : below(most)));
      return { single, row: span('row', 10 + below(10), 9), column: span('column', below(2), 2) };
    }

    function edit() {
      const roll = below(10);
      if (roll < 7) {
        const node = roll < 4 ? { number: 1 + below(9) } : formula(below(3));
        const column = model.lines.column[roll < 4 ? below(2) : 1 + below(4)];
        const place = { row: model.lines.row[10 + below(12)], column };
        model.cells = model.cells.filter((cell) => cell.row !== place.row || cell.column !== column);
        model.cells.push({ ...place, node });
        sheet.set(model.address(place), roll < 4 ? model.text(node) : `=${model.text(node)}`);
      } else if (below(5) === 0) {
        const [at, count] = [below(3), pick([1, -1])];
        model.splice('column', at, count);
        sheet[count > 0 ? 'insertColumns' : 'deleteColumns']('ABC'[at]);
      } else {
        const [at, count] = [8 + below(14), pick([1, 3, -1, -2])];
        model.splice('row', at, count);
        sheet[count > 0 ? 'insertRows' : 'deleteRows'](at + 1, Math.abs(count));
      }
    }

    function travel(method, from, to, where) {
      if (from.length > 0) to.push(snapshot());
      assert.equal(sheet[method](), from.length > 0, where);
      if (from.length === 0) return;
      const target = from.pop();
      model = Object.assign(new Model(), target.state);
      assert.deepEqual(inputs(sheet), target.inputs, where);
    }

    for (let step = 0; step < 60; step++) {
      const where = `seed ${seed}, step ${step}`;
      const roll = below(10);
      if (roll < 2) travel('undo', done, undone, where);
      else if (roll < 3) travel('redo', undone, done, where);
      else {
        done.push(snapshot());
        undone = [];
        edit();
      }

      const known = new Map();
      const expected = Object.fromEntries(model.cells.map((cell) => [model.address(cell), model.value(cell, known)]));
      for (const one of step % 4 === 3 ? [sheet, Sheet.load(sheet.save())] : [sheet]) {
        const shown = Object.keys(inputs(one)).map((address) => [address, one.value(address)]);
        assert.deepEqual(Object.fromEntries(shown), expected, where);
      }
    }
  }
});
