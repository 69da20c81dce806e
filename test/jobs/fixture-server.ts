import { Dispatcher } from '../../src/jobs/dispatcher.ts';
import { enginesSpec, queuesSpec } from '../../src/jobs/spec.ts';
import { openStore } from '../../src/store/open.ts';
import { defaultLimits } from '../../src/values/limits.ts';

// A server to be killed. It runs what the store holds, and passes its jobs' questions to the test.
const [folder, worker, entry] = process.argv.slice(2);
const dispatcher = new Dispatcher({
  store: await openStore(folder, { worker, exclusive: true }),
  log: { write() {} },
  entry,
  env: process.env,
  greeting: () => undefined,
  answer: (question) => new Promise(() => process.send(question)),
  onEnd: () => undefined,
});
dispatcher.configure({ engines: enginesSpec.parse({ main: {} }), queues: queuesSpec.parse({}), limits: defaultLimits });
await dispatcher.start();
process.on('message', async (job) => process.send({ acknowledged: await dispatcher.submit([job]) }));
process.send('ready');
