function policy(directives: Record<string, string>): string {
  return Object.entries(directives)
    .map((directive) => directive.join(' '))
    .join('; ');
}

/**
 * The page runs only the app's own scripts and loads nothing remote. It may connect anywhere, since it alone reads the
 * URLs that the user allows. Monaco and Plot write inline styles. Also valid in a `<meta>` element.
 */
export const PAGE_POLICY = policy({
  'default-src': "'self'",
  'script-src': "'self'",
  'style-src': "'self' 'unsafe-inline'",
  'img-src': "'self' data: blob:",
  'font-src': "'self' data:",
  'connect-src': "'self' blob: data: http: https: ws: wss:",
  'worker-src': "'self' blob:",
  'object-src': "'none'",
  'frame-src': "'self'",
  'base-uri': "'none'",
  'form-action': "'none'",
});

/** Workers run cells, so they may evaluate code, also from a blob, and can reach nothing but the app's own origin. */
export const WORKER_POLICY = policy({
  'default-src': "'none'",
  'script-src': "'self' 'unsafe-eval' blob:",
  'connect-src': "'self'",
  'worker-src': "'self'",
});

/** An HTML report runs its own one script, and loads nothing at all. */
export function reportPolicy(scriptHash: string): string {
  return policy({
    'default-src': "'none'",
    'script-src': `'sha256-${scriptHash}'`,
    'style-src': "'unsafe-inline'",
    'img-src': 'data:',
    'font-src': 'data:',
    'base-uri': "'none'",
    'form-action': "'none'",
  });
}

/** The headers that a browser requires before it lets threads share memory. */
export const ISOLATION_HEADERS = {
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Embedder-Policy': 'require-corp',
  'Cross-Origin-Resource-Policy': 'same-origin',
};

/**
 * The headers for one of the app's files, by its URL's path. A worker obeys the policy that came with its script and
 * other scripts ignore theirs, so all that is not a page gets the workers' policy.
 */
export function securityHeaders(pathname: string): Record<string, string> {
  const isPage = pathname.endsWith('/') || pathname.endsWith('.html');
  return {
    ...ISOLATION_HEADERS,
    'Content-Security-Policy': isPage ? PAGE_POLICY : WORKER_POLICY,
    'X-Content-Type-Options': 'nosniff',
  };
}
