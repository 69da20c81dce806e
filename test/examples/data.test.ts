import { expect, test } from 'vitest';
import { asAdmin, serve } from '../harness.ts';
import { copyExample } from './example.ts';

test('suppliers can be created, read, updated and deleted', async () => {
  const server = await serve(copyExample());
  const ask = (method, path, json?) =>
    server.request(`${method} /api/purchasing/suppliers${path}`, { json, headers: asAdmin });
  const supplier = { code: 'a/b', name: "O'Neill; drop table suppliers", country: 'IE' };

  expect((await server.request('POST /api/purchasing/suppliers', { json: supplier })).status).toBe(401);
  expect((await ask('GET', '')).json).toEqual([]);
  expect(await ask('POST', '', supplier)).toMatchObject({
    status: 201,
    json: supplier,
    headers: { location: '/api/purchasing/suppliers/a%2Fb' },
  });
  expect(await ask('POST', '', supplier)).toMatchObject({
    status: 409,
    json: { detail: 'A supplier has the code a/b already' },
  });
  expect((await ask('GET', '')).json).toEqual([supplier]);
  expect((await ask('PUT', '/a%2Fb', { name: 'Other' })).json).toEqual({ code: 'a/b', name: 'Other', country: null });
  expect((await ask('PUT', '/none', { name: 'Other' })).status).toBe(404);
  expect((await ask('GET', '/a%2Fb')).json.name).toBe('Other');
  expect((await ask('DELETE', '/a%2Fb')).status).toBe(204);
  expect((await ask('GET', '/a%2Fb')).status).toBe(404);
});

test('places near a point come as GeoJSON or CSV', async () => {
  const server = await serve(copyExample());
  const near = (query) => server.request(`/api/places/near?lon=4.9&lat=52.37&${query}`);
  expect(await near('km=100')).toMatchObject({
    headers: { 'content-type': 'application/geo+json' },
    json: {
      type: 'FeatureCollection',
      features: [
        { properties: { name: 'Amsterdam', km: 0 } },
        { properties: { name: 'Rotterdam', km: 57.7 }, geometry: { type: 'Point', coordinates: [4.48, 51.92] } },
      ],
    },
  });
  expect((await near('km=10&format=csv')).text).toMatch(
    /^name,country,km,geometry\r?\nAmsterdam,NL,0,POINT \(4.9 52.37\)\r?\n$/,
  );
});
