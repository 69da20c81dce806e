export const pageStyle = `body { margin: 0; background: #fff; }
[hidden] { display: none !important; }
#bar { background: #f3f5f7; border-bottom: 1px solid #d5dae0; color: #3b4151; font: 14px/1.4 system-ui, sans-serif; }
#credential, #fields { display: flex; flex-wrap: wrap; align-items: center; gap: 8px; }
#credential { box-sizing: border-box; max-width: 1460px; margin: 0 auto; padding: 10px 20px; }
#notice { flex: 1 1 280px; margin: 0; }
#notice.error { color: #b3261e; font-weight: 600; }
#bar :is(input, select, button) {
  box-sizing: border-box; height: 34px; padding: 0 10px; border: 1px solid #8b94a1; border-radius: 4px;
  background: #fff; color: inherit; font: inherit;
}
#bar button { cursor: pointer; font-weight: 600; }
#bar button[type='submit'] { border-color: #1f5fa8; background: #1f5fa8; color: #fff; }
.swagger-ui .info { margin: 30px 0; }
.swagger-ui .scheme-container { padding: 10px 0 20px; }
`;
