import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/**
 * A folder that lasts as long as the test.
 * @param {import("node:test").TestContext} t
 */
export function scratch(t) {
	const folder = mkdtempSync(join(tmpdir(), "picket-"));

	t.after(() => rmSync(folder, { recursive: true }));
	return folder;
}
