export function isLoopback({ hostname }: URL): boolean {
  return hostname === 'localhost' || hostname === '[::1]' || /^127(\.\d+){3}$/.test(hostname);
}

/** Whether nobody on the network can change what is fetched from there. */
export function isSecure(url: URL): boolean {
  return url.protocol === 'https:' || (url.protocol === 'http:' && isLoopback(url));
}

export function parseUrl(text: string): URL | undefined {
  return URL.canParse(text) ? new URL(text) : undefined;
}

/** As a browser sends it. `URL.origin` is "null" for the schemes of apps and extensions. */
export function originOf(url: URL): string {
  return `${url.protocol}//${url.host}`.toLowerCase();
}
