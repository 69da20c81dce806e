// The entry point of an engine's process.
import { runEngine } from '../jobs/engine.ts';
import type { Greeting } from './engine-talk.ts';
import { executor } from './execute.ts';

// The server sends this build's own greeting.
runEngine((greeting) => executor(greeting as Greeting));
