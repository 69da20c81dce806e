import { parseNumber } from '../number.ts';

export const lengthUnits = ['m', 'km', 'cm', 'mi', 'nmi', 'yd', 'ft'] as const;
export type LengthUnit = (typeof lengthUnits)[number];

export const metresIn: Readonly<Record<LengthUnit, number>> = {
  m: 1,
  km: 1000,
  cm: 0.01,
  mi: 1609.344,
  nmi: 1852,
  yd: 0.9144,
  ft: 0.3048,
};

export const areaUnits = ['m2', 'km2', 'ha', 'mi2', 'acre', 'ft2'] as const;

export const squareMetresIn: Readonly<Record<(typeof areaUnits)[number], number>> = {
  m2: 1,
  km2: 1e6,
  ha: 1e4,
  mi2: metresIn.mi ** 2,
  acre: 43_560 * metresIn.ft ** 2,
  ft2: metresIn.ft ** 2,
};

/** Metres, from text such as `500m`, `2.5 km` or `-1mi`. */
export function parseDistance(text: string): number | undefined {
  const [, amount = '', name] = /^(\S*[\d.]) ?([a-z]+)$/.exec(text.trim()) ?? [];
  const unit = lengthUnits.find((known) => known === name);
  const number = parseNumber(amount);
  return unit && number !== undefined ? Number(number) * metresIn[unit] : undefined;
}
