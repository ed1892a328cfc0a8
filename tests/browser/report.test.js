// Opens the page of `verify report` in headless Chromium. Both programs are taken from the PATH.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const PROOF = `real L, mu, eta
function f: strongly_convex(mu), smooth(L)
vector x^*
assume x^* minimizes f
assume 0 < eta <= 1/L
index k
vector x_k
assume update: x_{k+1} = x_k - eta grad f(x_k)
lemma step: ||x_{k+1} - x^*||^2 <= (1 - mu eta) ||x_k - x^*||^2
theorem rate: ||x_k - x^*||^2 <= (1 - mu eta)^k ||x_0 - x^*||^2
lemma slip: f(x_{k+1}) <= f(x_k) - 1/(2 L) ||grad f(x_k)||^2
lemma: L >= 0 ) # <img src=x onerror=alert(1)>
`;

test("the report works offline, on a click and on a narrow screen", async (context) => {
  const folder = mkdtempSync(join(tmpdir(), "verify-report-"));
  context.after(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "proof.txt"), PROOF);
  assert.equal(spawnSync("verify", ["report", "proof.txt", "-o", "report.html"], { cwd: folder }).status, 2);

  const browser = await chromium.launch({
    executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
    args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"],
  });
  context.after(() => browser.close());
  const page = await browser.newPage({ offline: true });
  /** @type {string[]} */
  const requests = [];
  page.on("request", (request) => requests.push(request.url()));
  const address = pathToFileURL(join(folder, "report.html")).href;
  await page.goto(address);
  assert.deepEqual(requests, [address]);
  assert.deepEqual(await page.locator(".step .badge").allTextContents(), ["proved", "proved", "refuted"]);

  const proved = page.locator(".step.proved").first();
  assert.equal(await proved.locator(".why").isVisible(), false);
  await proved.locator("summary").click();
  assert.equal(await proved.getByRole("link", { name: "update" }).isVisible(), true);

  const fraction = page.locator(".step.refuted summary mfrac").first();
  const [top, bottom] = await Promise.all([0, 1].map((at) => fraction.locator("> *").nth(at).boundingBox()));
  assert.ok(top && bottom && top.y + top.height <= bottom.y, "a fraction is not stacked");
  assert.equal(await page.locator(".step.refuted svg polyline").first().isVisible(), true);
  assert.equal(await page.locator(".figures polyline.observed").first().isVisible(), true);
  assert.equal(await page.locator("img, script, merror").count(), 0);

  await page.setViewportSize({ width: 380, height: 700 });
  assert.equal(await page.locator("html").evaluate((root) => root.scrollWidth <= root.clientWidth), true);
});
