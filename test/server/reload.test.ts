import { execFile, execFileSync } from 'node:child_process';
import { mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { scan } from '../../src/project/scan.ts';
import { makeProject, serve } from '../harness.ts';

const saying = (text: string) => `security: public\nendpoints:\n  GET /x: { respond: { body: "${text}" } }\n`;

async function start(project, options = {}) {
  const served = await serve(project, options);
  const said = async (namespace = 'a') => {
    const { status, text } = await served.request(`/api/${namespace}/x`);
    return status === 200 ? text : status;
  };
  const problems = () => served.server.reconciler.problems.map(({ message }) => message).join();
  /** Every different answer that callers get while the work goes on. */
  async function during(work: () => Promise<unknown>) {
    const answers = new Set();
    let isOver = false;
    const callers = [1, 2].map(async () => {
      while (!isOver) answers.add(await said());
    });
    await work().finally(() => (isOver = true));
    await Promise.all(callers);
    return [...answers];
  }
  return { ...served, said, problems, during };
}

function repoint(target: string, link: string) {
  symlinkSync(target, `${link}.tmp`);
  renameSync(`${link}.tmp`, link);
}

test('guarantee 11: no request fails or sees half a revision, and the last of many edits wins', async () => {
  const version = (n: number) => ({
    'apis/a.yaml': `security: public\nendpoints: { GET /x: { workspace: t/w, with: { given: "${n}" } } }`,
    'workspaces/t/w.yaml': `parameters: { given: { type: string } }\nsteps: [respond: { body: "\${{ params.given }}-${n}" }]`,
  });
  const { during, edit, write, said } = await start(version(0));
  const answers = await during(async () => {
    for (let n = 1; n <= 3; n++) await edit(version(n));
    for (let n = 4; n <= 20; n++) {
      write(version(n));
      await said();
    }
    await expect.poll(said).toBe('20-20');
  });
  for (const answer of answers) expect(answer).toMatch(/^(\d+)-\1$/);
});

test('guarantee 11: good, bad, good ends on the last, and the bad one is only reported', async () => {
  const { write, said, problems, output } = await start({ 'apis/a.yaml': saying('one') });
  write({ 'apis/a.yaml': `${saying('two')}titel: A` });
  await expect.poll(problems).toContain('did you mean "title"');
  expect(await said()).toBe('one');
  expect(output()).toMatch(/apis\/a.yaml:4:1.*\n.*still serving revision/);
  write({ 'apis/a.yaml': saying('three') });
  await expect.poll(said).toBe('three');
  expect(problems()).toBe('');
});

test('guarantee 12: a save by rename, and a new or deleted file or folder, reload', async () => {
  const { write, path, said } = await start({ 'flow.config.yaml': 'vars: {}' });
  write({ 'apis/a.yaml': saying('one') });
  await expect.poll(said).toBe('one');
  write({ 'apis/.a.yaml.swp': saying('two') });
  renameSync(path('apis/.a.yaml.swp'), path('apis/a.yaml'));
  await expect.poll(said).toBe('two');
  write({ 'apis/team/b.yml': saying('three') });
  await expect.poll(() => said('b')).toBe('three');
  write({ 'apis/a.yaml': null });
  await expect.poll(said).toBe(404);
  write({ 'apis/team': null });
  await expect.poll(() => said('b')).toBe(404);
});

test('guarantee 12: a git checkout of 200 files is one reload', async () => {
  const version = (text: string) =>
    Object.fromEntries(Array.from({ length: 200 }, (_, n) => [`apis/a${n || ''}.yaml`, saying(text)]));
  const project = makeProject();
  const git = [
    '-C',
    project.root,
    '-c',
    'user.name=Test',
    '-c',
    'user.email=test@example.com',
    '-c',
    'commit.gpgSign=false',
  ];
  execFileSync('git', [...git, 'init', '-q']);
  for (const text of ['old', 'new']) {
    project.write(version(text));
    execFileSync('git', [...git, 'add', '.']);
    execFileSync('git', [...git, 'commit', '-qm', text]);
  }
  const { during, said, output } = await start(project);
  const answers = await during(async () => {
    await promisify(execFile)('git', [...git, 'checkout', '-q', 'HEAD~']);
    await expect.poll(said).toBe('old');
  });
  expect(['new', 'old']).toEqual(expect.arrayContaining(answers));
  expect(await said('a199')).toBe('old');
  expect(output().match(/applied revision/g)).toHaveLength(1);
});

test("guarantee 12: a ConfigMap's swap of ..data reloads", async () => {
  const project = makeProject({ '..v1/apis/a.yaml': saying('one') });
  symlinkSync('..v1', project.path('..data'));
  symlinkSync('..data/apis', project.path('apis'));
  const { said, write, path } = await start(project);
  for (const [next, text, old] of [
    ['..v2', 'two', '..v1'],
    ['..v3', 'three', '..v2'],
  ]) {
    write({ [`${next}/apis/a.yaml`]: saying(text) });
    repoint(next, path('..data'));
    write({ [old]: null });
    await expect.poll(said).toBe(text);
  }
});

test("guarantee 12: a swap of the project's root link reloads, and the new root is followed", async () => {
  const project = makeProject({ 'v1/apis/a.yaml': saying('one'), 'v2/apis/a.yaml': saying('two') });
  symlinkSync('v1', project.path('current'));
  const { said, write, path } = await start(project, { directory: project.path('current') });
  repoint('v2', path('current'));
  await expect.poll(said).toBe('two');
  write({ 'v2/apis/a.yaml': saying('three') });
  await expect.poll(said).toBe('three');
});

test('guarantee 12: a file caught half written removes no route', async () => {
  const { during, path, said } = await start({ 'apis/a.yaml': saying('0') });
  const answers = await during(async () => {
    for (let n = 1; n <= 4; n++) {
      writeFileSync(path('apis/a.yaml'), 'security: public\n');
      // The writer shares the server's timers, so a busy machine delays both alike.
      await new Promise((resume) => setTimeout(resume, 10 * n));
      writeFileSync(path('apis/a.yaml'), saying(String(n)));
      await expect.poll(said).toBe(String(n));
    }
  });
  expect(answers).not.toContain(404);
});

test('guarantee 12: an unreadable folder, or a suddenly empty project, removes no route', async () => {
  const { write, path, root, said, problems } = await start({ 'apis/a.yaml': saying('one') });
  write({ apis: null });
  await expect.poll(problems).toContain('suddenly empty');
  expect(await said()).toBe('one');
  // A link to itself is unreadable even for root.
  symlinkSync('apis', path('apis'));
  write({ 'flow.config.yaml': 'vars: {}' });
  await expect.poll(problems).toMatch(/^cannot be read/);
  expect(await said()).toBe('one');
  rmSync(root, { recursive: true });
  await expect.poll(problems).toContain('suddenly empty');
  expect(await said()).toBe('one');
  mkdirSync(root, { recursive: true });
  write({ 'apis/a.yaml': saying('two') });
  await expect.poll(said).toBe('two');
});

test('guarantee 13: reloads leave no timer, socket or old revision behind', async () => {
  const { setFlagsFromString } = await import('node:v8');
  const { runInNewContext } = await import('node:vm');
  setFlagsFromString('--expose-gc');
  const collect = runInNewContext('gc');
  const { server, root, write, said, edit } = await start({ 'apis/a.yaml': `${saying('0')}cache: 1h` });
  await edit({ 'apis/a.yaml': `${saying('1')}cache: 1h` });
  await said();
  const handles = () => process.getActiveResourcesInfo().length;
  const before = handles();
  const revisions = [];
  for (let n = 2; n < 100; n++) {
    write({ 'apis/a.yaml': `${saying(String(n))}cache: 1h` });
    server.reconciler.follow(scan(root), true);
    expect(await said()).toBe(String(n));
    revisions.push(new WeakRef(server.reconciler.runtime.revision));
  }
  const alive = () => collect() ?? revisions.filter((revision) => revision.deref()).length;
  await expect.poll(alive).toBeLessThanOrEqual(3);
  await expect.poll(handles).toBeLessThanOrEqual(before + 3);
});
