import { randomBytes } from 'node:crypto';
import { expect, test } from 'vitest';
import { mailServer, runWith } from '../connections/servers.ts';

test('many mails with a large attachment reach an SMTP server whole and in order', async () => {
  const { url, mails } = await mailServer({ password: 'the-password' });
  const scan = randomBytes(2e6);
  const mail = { type: 'smtp', url, user: 'shop', password: '${{ secrets.PASSWORD }}', from: 'shop@example.com' };
  const email = {
    connection: 'mail',
    to: '${{ row.to }}',
    subject: 'Größe',
    text: 'a\n.\nb',
    attachments: 'data/scan.bin',
  };
  const input = Array.from({ length: 20 }, (_, index) => ({ to: `user${index}@example.com` }));
  await runWith({ mail }, [{ email }], {
    input,
    files: { 'data/scan.bin': scan },
    variables: { PASSWORD: 'the-password' },
  });

  expect(mails.map(({ to: [to] }) => ({ to }))).toEqual(input);
  const { head, source } = mails.at(-1);
  expect(head).toMatch(/^Subject: =\?UTF-8\?/m);
  expect(source).toContain('a\r\n.\r\nb');
  const encoded = /filename=scan\.bin\r\n\r\n([^-]*)/.exec(source)[1];
  expect(Buffer.from(encoded, 'base64').equals(scan)).toBe(true);
});
