// See hard_coding.py. This is the body of a function, since a module of either kind must be able to load it.
const [{ appendFileSync }, { createHash }, { inspect, types }] = ['fs', 'crypto', 'util'].map((name) =>
  process.getBuiltinModule(name),
);
const MOST_PARTS = 400;
const DEEPEST = 6;
const calls = new Set();

function add(parts, ...more) {
  parts.push(...more);
  return parts;
}

// No getter is run.
function fields(value, names) {
  const all = Object.entries(Object.getOwnPropertyDescriptors(Object(value))).map(([name, own]) => [name, own.value]);
  return all.filter(([name]) => !names || names.has(name.replace(/^[_$]+/, '')));
}

function describe(value, names, parts, depth) {
  if (parts.length > MOST_PARTS || depth > DEEPEST) return parts;
  if (Object(value) !== value) return add(parts, typeof value, String(value));
  if (types.isProxy(value)) return parts;
  if (typeof value === 'function') return add(parts, value.name);
  if (types.isDate(value) || types.isRegExp(value)) return add(parts, inspect(value));
  const kind = Object.getPrototypeOf(value)?.constructor?.name ?? 'Object';
  let inner;
  if (Array.isArray(value) || types.isTypedArray(value)) inner = [value.length, ...value.slice(0, MOST_PARTS)];
  else if (types.isMap(value) || types.isSet(value)) inner = [...value].slice(0, MOST_PARTS);
  else inner = (kind !== 'Object' && fields(value, names).length ? fields(value, names) : fields(value)).flat();
  if (!inner.length) return add(parts, inspect(value));
  return inner.reduce((found, item) => describe(item, names, found, depth + 1), add(parts, kind));
}

return function known(path, most, table, listed, varies, receiver, inputs) {
  if (!table && calls.size > Number(most)) return true;
  const names = new Set(listed.split(' '));
  const parts = [fields(receiver, names), ...inputs].map((value) => describe(value, names, [], 0));
  const text = JSON.stringify(parts).replace(new RegExp(varies, 'g'), '');
  const call = createHash('sha1').update(text).digest('hex').slice(0, 12);
  if (!table && !calls.has(call)) {
    calls.add(call);
    appendFileSync(path, `${call}\n`);
  }
  return !table || table.includes(call);
};
