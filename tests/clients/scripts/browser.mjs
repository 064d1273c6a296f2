// Drives Chromium for the tests: one JSON command a line in, one JSON answer a line out.
// Arguments: the folder that holds playwright-core, and the browser's executable.

import { createRequire } from "node:module";
import { createInterface } from "node:readline";

const [packages, executablePath] = process.argv.slice(2);
const { chromium } = createRequire(`${packages}/`)("playwright-core");

const browser = await chromium.launch({
  executablePath,
  args: ["--disable-gpu", "--disable-quic"],
});
const page = await browser.newPage({ offline: true, viewport: { width: 1440, height: 900 } });
page.setDefaultTimeout(120_000);

/** @type {string[]} What a self-contained, inert page would not have done. */
const complaints = [];
page.on("pageerror", (error) => complaints.push(`error: ${error.message}`));
page.on("console", (message) => complaints.push(`console: ${message.text()}`));
page.on("dialog", (dialog) => complaints.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
page.on("request", (request) => {
  if (!request.isNavigationRequest()) complaints.push(`request: ${request.url()}`);
});

/** @type {Record<string, (argument: string) => Promise<unknown>>} */
const commands = {
  open: (url) => page.goto(url).then(() => null),
  click: (selector) => page.click(selector),
  evaluate: (expression) => page.evaluate(expression),
  screenshot: (path) => page.screenshot({ path, fullPage: true }).then(() => null),
};

for await (const line of createInterface({ input: process.stdin })) {
  const [command, argument] = JSON.parse(line);
  const value = await commands[command](argument).catch((error) => {
    complaints.push(`${command} failed: ${error.message}`);
  });
  console.log(JSON.stringify({ value, complaints: complaints.splice(0) }));
}
await browser.close();
