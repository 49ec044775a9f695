import type { Plugin } from "vite";
import { VitePWA } from "vite-plugin-pwa";
import { defineConfig, type ViteUserConfig } from "vitest/config";
import { CONTENT_SECURITY_POLICY } from "./src/proxy/policy.ts";

/** A static host sends no policy of ours, so the page carries it too. */
const policy: Plugin = {
  name: "content-security-policy",
  apply: "build",
  transformIndexHtml: (html) =>
    html.replace(
      "<title>",
      `<meta http-equiv="Content-Security-Policy" content="${CONTENT_SECURITY_POLICY}" />\n    <title>`,
    ),
};

const pwa = VitePWA({
  injectRegister: false,
  workbox: {
    globPatterns: ["**/*.{html,js,css,wasm,svg,png}"],
    maximumFileSizeToCacheInBytes: 4 * 2 ** 20,
    clientsClaim: true,
    inlineWorkboxRuntime: true,
    // Every route is the one page with a query, and nothing else on the origin is the app's to answer.
    ignoreURLParametersMatching: [/./],
    navigateFallback: null,
  },
  manifest: {
    name: "Wormery",
    short_name: "Wormery",
    description: "Crawl the sites you depend on, and search them offline.",
    id: "./",
    theme_color: "#fbfaf7",
    background_color: "#fbfaf7",
    icons: [
      { src: "icon.svg", sizes: "any", type: "image/svg+xml" },
      { src: "icon-192.png", sizes: "192x192", type: "image/png" },
      { src: "icon-512.png", sizes: "512x512", type: "image/png" },
      { src: "icon-maskable.png", sizes: "512x512", type: "image/png", purpose: "maskable" },
    ],
    file_handlers: [{ action: "./", accept: { "application/x-wormpack": [".wormpack"] } }],
    share_target: {
      action: "./",
      method: "GET",
      enctype: "application/x-www-form-urlencoded",
      params: { url: "add", text: "shared" },
    },
  },
});

const shared: ViteUserConfig = {
  base: "./",
  worker: { format: "es" },
  test: { include: ["test/{unit,e2e}/**/*.test.ts"], testTimeout: 120_000, hookTimeout: 120_000, maxWorkers: 2 },
};

const app: ViteUserConfig = {
  plugins: [policy, pwa],
  build: {
    outDir: "dist/app",
    target: "es2023",
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 2000,
    modulePreload: { polyfill: false },
  },
};

/** Another app's bundler copies a worker's script as it is, so each must be whole in one file. */
const library: ViteUserConfig = {
  worker: { format: "es", rolldownOptions: { output: { codeSplitting: false } } },
  publicDir: false,
  build: {
    outDir: "dist/browser",
    target: "es2023",
    assetsInlineLimit: (file) => file.endsWith(".wasm"),
    chunkSizeWarningLimit: 4000,
    modulePreload: false,
    rolldownOptions: {
      input: "src/platform/browser/index.ts",
      preserveEntrySignatures: "strict",
      output: { entryFileNames: "index.js" },
    },
  },
};

export default defineConfig(({ mode }) => ({ ...shared, ...(mode === "library" ? library : app) }));
