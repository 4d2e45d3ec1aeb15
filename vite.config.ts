import react from '@vitejs/plugin-react';
import { defineConfig } from 'vite';
import { assemblyScript } from './tooling/assemblyscript.ts';

/** The page and its workers, as static files that work from any sub-path. */
export default defineConfig({
  base: './',
  plugins: [assemblyScript(), react()],
  worker: { format: 'es', plugins: () => [assemblyScript()] },
  server: {
    headers: { 'Cross-Origin-Opener-Policy': 'same-origin', 'Cross-Origin-Embedder-Policy': 'require-corp' },
  },
  build: { outDir: 'dist/app', target: 'es2023', reportCompressedSize: false },
});
