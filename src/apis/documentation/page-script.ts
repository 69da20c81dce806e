/** Runs in the browser. The credential lives in one variable, and goes only to the spec and the API that it names. */
export const pageScript = `'use strict';
const [form, method, token, user, password, signOut, notice, view] =
  ['credential', 'method', 'token', 'user', 'password', 'sign-out', 'notice', 'view'].map((id) => document.getElementById(id));
const fields = document.getElementById('fields');
const specUrl = location.origin + location.pathname + '/openapi.json';
let latest = 0;

// Swagger UI's own dialog could not load a closed spec, and two places to sign in would confuse.
const withoutDialog = () => ({ components: { authorizeBtn: () => null, authorizeOperationBtn: () => null } });

function say(text, isError) {
  notice.textContent = text;
  notice.className = isError ? 'error' : '';
}

function show(spec, authorization) {
  const api = new URL(spec.servers[0].url, specUrl).href;
  document.title = spec.info.title;
  // The server's own errors share one shape, which would fill the page if each endpoint showed it for each status.
  for (const response of Object.values(spec.components.responses ?? {})) {
    if (response.content?.['application/problem+json']) delete response.content;
  }
  SwaggerUIBundle({
    domNode: view.appendChild(document.createElement('div')),
    spec: { ...spec, servers: [{ url: api }] },
    plugins: [withoutDialog],
    validatorUrl: null,
    deepLinking: true,
    displayRequestDuration: true,
    // The curl command that it shows would hold the credential.
    showMutatedRequest: false,
    requestInterceptor(request) {
      if (authorization && request.url.startsWith(api + '/')) request.headers.Authorization = authorization;
      return request;
    },
  });
}

async function load(authorization) {
  const turn = ++latest;
  const headers = { 'x-requested-with': 'fetch', ...(authorization && { authorization }) };
  const response = await fetch(specUrl, { headers, cache: 'no-store' });
  const body = await response.json();
  if (turn !== latest) return;
  if (!response.ok && authorization) return say('Not signed in: ' + body.detail + '.', true);
  view.replaceChildren();
  document.title = 'API documentation';
  fields.hidden = Boolean(authorization);
  signOut.hidden = !authorization;
  token.value = password.value = '';
  if (response.status === 401) return say('This API is closed. Sign in to see what you may call.');
  if (!response.ok) return say('The API cannot be shown: ' + body.detail + '.', true);
  say(authorization ? 'Signed in until you leave or reload this page.' : 'Showing public endpoints. Sign in to see all that you may call.');
  show(body, authorization);
}

function start(authorization) {
  load(authorization).catch((error) => say('The API cannot be shown: ' + error.message, true));
}

function chooseMethod() {
  token.hidden = token.disabled = method.value !== 'token';
  user.hidden = user.disabled = password.hidden = password.disabled = method.value === 'token';
}

const base64 = (text) => btoa(String.fromCharCode(...new TextEncoder().encode(text)));

form.addEventListener('submit', (event) => {
  event.preventDefault();
  start(method.value === 'token' ? 'Bearer ' + token.value.trim() : 'Basic ' + base64(user.value + ':' + password.value));
});
method.addEventListener('change', chooseMethod);
signOut.addEventListener('click', () => start());
chooseMethod();
start();
`;
