import { opened } from './fixtures.ts';
import { storeSuite } from './suite.ts';

storeSuite(() => opened());
