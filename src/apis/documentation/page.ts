import type { Reply } from '../call.ts';
import type { Assets } from './assets.ts';

/** The same for every API: it learns which one from its own address. Relative links let it work under any prefix. */
export function page({ styles, scripts }: Assets, serverUrl: string | undefined): Reply {
  const policy = [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self' data: blob:",
    `connect-src 'self'${serverUrl ? ` ${new URL(serverUrl).origin}` : ''}`,
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ];
  const headers = {
    'content-type': 'text/html; charset=utf-8',
    'content-security-policy': policy.join('; '),
    'referrer-policy': 'same-origin',
    'x-content-type-options': 'nosniff',
  };
  const body = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>API documentation</title>
<link rel="icon" href="data:,">
${styles.map(({ path }) => `<link rel="stylesheet" href="${path}">`).join('\n')}
${scripts.map(({ path }) => `<script defer src="${path}"></script>`).join('\n')}
</head>
<body>
<header id="bar">
  <form id="credential">
    <p id="notice" role="status"><noscript>This page needs JavaScript.</noscript></p>
    <div id="fields" hidden>
      <select id="method" aria-label="Sign in with">
        <option value="token">Token</option>
        <option value="password">User and password</option>
      </select>
      <input id="token" type="password" aria-label="Token" placeholder="Token" autocomplete="off" required>
      <input id="user" aria-label="User" placeholder="User" autocomplete="username" required>
      <input id="password" type="password" aria-label="Password" placeholder="Password" autocomplete="off" required>
      <button type="submit">Sign in</button>
    </div>
    <button id="sign-out" type="button" hidden>Sign out</button>
  </form>
</header>
<main id="view"></main>
</body>
</html>
`;
  return { status: 200, headers, body };
}
