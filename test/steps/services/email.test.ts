import { expect, test } from 'vitest';
import { email } from '../../../src/steps/services/email/email.ts';
import { codesOf, mailServer, portThat, runWith } from '../../connections/servers.ts';

const from = 'Shop <shop@example.com>';
const mailTo = (options) => ({
  id: 'mail',
  email: { connection: 'mail', to: 'ana@example.com', subject: 'Hello', text: 'Hi', ...options },
});

async function send(steps, options?) {
  const { url, mails } = await mailServer();
  return { mails, ...(await runWith({ mail: { type: 'smtp', url, from } }, steps, options)) };
}

test('the example sends one mail with a table', async () => {
  const { steps, input, output } = email.example;
  const { result, mails } = await send(`steps:${steps}`, { input });
  expect(result).toEqual(output);
  expect(mails).toMatchObject([{ from: 'shop@example.com', source: expect.stringContaining('<td>A1</td>') }]);
});

test('each record gets its own mail, and a refused or bad address rejects only its record', async () => {
  const input = ['ana@example.com', 'nobody@example.com', 'no address', 'Lima, Bo <bo@example.com>'].map((to) => ({
    to,
  }));
  const { result, mails } = await send([mailTo({ to: '${{ row.to }}' }), ...codesOf('mail')], { input });
  expect(result).toEqual([{ code: 'invalid' }, { code: 'invalid' }]);
  expect(mails.map(({ to }) => to)).toEqual([['ana@example.com'], ['bo@example.com']]);
});

test('a digest of no records is not sent', async () => {
  expect((await send([mailTo({ digest: true })], { input: [] })).mails).toEqual([]);
});

test('a blind copy is not named in the mail', async () => {
  const [mail] = (await send([mailTo({ bcc: ['boss@example.com'] })])).mails;
  expect(mail.to).toEqual(['ana@example.com', 'boss@example.com']);
  expect(mail.source).not.toContain('boss');
});

test('guarantee 9: text adds no header, recipient or markup', async () => {
  const input = [{ text: '<b>x</b>\r\nBcc: eve@example.com' }];
  const [mail] = (
    await send([mailTo({ subject: '${{ row.text }}', text: undefined, html: '<p>${{ row.text }}</p>' })], { input })
  ).mails;
  expect(mail.to).toEqual(['ana@example.com']);
  expect(mail.head).not.toMatch(/^Bcc/im);
  expect(mail.source).toContain('<p>&#60;b&#62;x');

  const addresses = ['a@example.com, eve@example.com', 'a@example.com\r\nBcc: eve@example.com'].map((to) => ({ to }));
  expect((await send([mailTo({ to: '${{ row.to }}' }), ...codesOf('mail')], { input: addresses })).mails).toEqual([]);
});

test('files are attached, and a missing or forbidden one stops the mail', async () => {
  const input = ['resources/terms.txt', 'data/absent.txt', 'data/../.env'].map((path) => ({ path }));
  const files = { 'resources/terms.txt': 'our terms' };
  const { result, mails } = await send([mailTo({ attachments: '${{ row.path }}' }), ...codesOf('mail')], {
    input,
    files,
  });
  expect(result).toEqual([{ code: 'notFound' }, { code: 'forbidden' }]);
  expect(mails).toMatchObject([
    { source: expect.stringMatching(new RegExp(`filename=terms.txt[^]*${btoa('our terms')}`)) },
  ]);
});

test('a file that the run writes is attached as written, and only if the run succeeds', async () => {
  const steps = [{ write: 'data/a.json' }, mailTo({ attachments: ['data/a.json'] })];
  const options = { input: [{ a: 1 }], files: { 'data/a.json': 'yesterday' } };
  expect((await send(steps, options)).mails[0].source).toContain(btoa('[{"a":1}]'));
  expect((await send([...steps, { fail: 'no' }], options)).mails).toEqual([]);
});

test('a password signs in, and a wrong one is not shown', async () => {
  const { url, mails } = await mailServer({ password: 'right' });
  const run = (PASSWORD, tls?) =>
    runWith({ mail: { type: 'smtp', url, from, user: 'shop', password: '${{ secrets.PASSWORD }}', tls } }, [mailTo()], {
      variables: { PASSWORD },
    });
  expect((await run('hush-hush')).error).toMatch(/refused the user or password$/);
  expect((await run('right', true)).error).toContain('TLS');
  await run('right');
  expect(mails).toHaveLength(1);
});

test('a server that says nothing, or hangs up, rejects the record', async () => {
  for (const [treat, code] of [
    [undefined, 'timeout'],
    [(socket) => socket.destroy(), 'unavailable'],
  ]) {
    const mail = { type: 'smtp', url: `smtp://127.0.0.1:${await portThat(treat)}`, from };
    expect(
      (await runWith({ mail }, [mailTo(), ...codesOf('mail')], { limits: { idleUpstream: '2s' } })).result,
    ).toEqual([{ code }]);
  }
});
