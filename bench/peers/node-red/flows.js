export const tab = (id, nodes) => [{ id, type: 'tab', label: id }, ...nodes.map((node) => ({ ...node, z: id }))];

/** Wires each node to the next. Node-RED takes a node that has no position for a configuration node. */
export function chain(name, nodes) {
  const idAt = (index) => `${name.replaceAll('/', '_')}_${index}`;
  return nodes.map((node, index) => ({
    id: idAt(index),
    x: 200 * index,
    y: 0,
    wires: index + 1 < nodes.length ? [[idAt(index + 1)]] : [],
    ...node,
  }));
}

export const httpIn = (method, url) => ({ type: 'http in', method, url });
export const httpResponse = (statusCode = '') => ({ type: 'http response', statusCode, headers: {} });
export const change = (...rules) => ({ type: 'change', rules });
export const set = (property, kind, value, scope = 'msg') => ({
  t: 'set',
  p: property,
  pt: scope,
  tot: kind,
  to: value,
});

export function fixedAnswer(path, body) {
  return chain(path, [httpIn('get', path), change(set('payload', 'json', JSON.stringify(body))), httpResponse()]);
}

export const pingFlow = (path) => tab('ping', fixedAnswer(path, { ok: true }));
