const adminToken = process.env.BENCH_ADMIN_TOKEN;

// The admin API runs any code it is sent, so it exists only where deploys are timed, and then needs a token.
const admin = adminToken
  ? { adminAuth: { tokens: async (token) => (token === adminToken ? { username: 'bench', permissions: '*' } : null) } }
  : { httpAdminRoot: false };

module.exports = {
  ...admin,
  uiHost: '127.0.0.1',
  flowFile: 'flows.json',
  credentialSecret: false,
  disableEditor: true,
  telemetry: { enabled: false, updateNotification: false },
  diagnostics: { enabled: false },
  externalModules: { autoInstall: false, palette: { allowInstall: false }, modules: { allowInstall: false } },
};
