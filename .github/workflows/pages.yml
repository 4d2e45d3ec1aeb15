# Tests the app, and publishes the build that passed.
# In the repository's settings, set the source of Pages to "GitHub Actions".
name: Pages

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages
  cancel-in-progress: false

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 22
          cache: npm
      - run: npm ci --ignore-scripts
      - run: npm run lint
      - run: npm run typecheck
      # This builds dist/app. The runner's `chromium` is a development snapshot, and CHROME_BIN is its stable Chrome.
      # Without CHROME_BIN, the tests take a browser on the PATH or install Playwright's.
      - run: CHROMIUM_PATH="${CHROME_BIN:-}" npm test
      - uses: actions/upload-pages-artifact@v5
        with:
          path: dist/app

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
