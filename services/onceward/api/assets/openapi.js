// What a page needs to call the API that an OpenAPI document describes.

export const operationsOf = (api) =>
  Object.entries(api.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ ...operation, path, method })),
  );

/** Any one of these admits a token. */
export const scopesOf = (operation) => operation.security.flatMap(({ token }) => token);

export function newUuid() {
  // crypto.randomUUID is missing from pages that are served over plain HTTP.
  const digit = () => (crypto.getRandomValues(new Uint8Array(1))[0] % 16).toString(16);
  return "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx".replaceAll("x", digit);
}
