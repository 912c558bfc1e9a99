'use strict';

const assert = require('node:assert/strict');
const test = require('node:test');

const { Sheet } = require('../src/sheet');

function sheetOf(cells) {
  const sheet = new Sheet();
  for (const [address, input] of Object.entries(cells)) sheet.set(address, input);
  return sheet;
}

test('an edit reaches the cells that refer to it', () => {
  const sheet = sheetOf({ A1: '2', A2: '3', A3: '=sum(A1:A2)', B1: '=A3 * (A1 + 1)' });
  sheet.set('A1', '4');
  assert.deepEqual([sheet.value('A3'), sheet.value('B1')], [7, 35]);
  sheet.undo();
  assert.equal(sheet.value('B1'), 15);
});

test('references follow their cells', () => {
  const sheet = sheetOf({ A1: '2', A2: '3', A3: '=SUM(A1:A2)*$A$2' });
  sheet.insertRows(2);
  assert.equal(sheet.input('A4'), '=SUM(A1:A3)*$A$3');
});

test('a total loses the last line of its block', () => {
  const sheet = sheetOf({ A1: '10', A2: '20', A3: '30', A4: '500', C1: '=SUM(A1:A3)' });
  sheet.deleteRows(3);
  assert.equal(sheet.value('C1'), 30);
});
