// Bundles the viewer into dist/viewer.html. With --check, only tells whether that file is current.

import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { buildSync } from "esbuild";

const OUTPUT = "dist/viewer.html";

function bundle(entry: string): string {
  const { outputFiles } = buildSync({
    entryPoints: [entry],
    bundle: true,
    minify: true,
    write: false,
    target: "es2022",
    legalComments: "none",
  });
  return outputFiles.map((file) => file.text).join("");
}

const hash = (text: string): string =>
  `'sha256-${createHash("sha256").update(text).digest("base64")}'`;

const script = bundle("src/main.ts");
const style = bundle("src/style.css");
const policy = [
  "default-src 'none'",
  `script-src ${hash(script)}`,
  `style-src ${hash(style)}`,
  "img-src data:",
  "base-uri 'none'",
  "form-action 'none'",
];

// The empty icon keeps browsers from asking for one. Rust puts the data in place of its mark.
const html = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
<meta name="generator" content="meshseg">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>meshseg</title>
<style>${style}</style>
</head>
<body>
<noscript>This report needs JavaScript.</noscript>
<!--data-->
<!-- The script below includes three.js.

${readFileSync("node_modules/three/LICENSE", "utf8")}-->
<script>${script}</script>
</body>
</html>
`;

if (!process.argv.includes("--check")) {
  writeFileSync(OUTPUT, html);
} else if (readFileSync(OUTPUT, "utf8") !== html) {
  console.error(`${OUTPUT} is out of date; run "npm run build" and commit it`);
  process.exit(1);
}
