import { Worker } from 'bullmq';

const connection = { host: '127.0.0.1', port: Number(process.argv[2]) };
new Worker('bench', async () => {}, { connection, concurrency: 32 });
