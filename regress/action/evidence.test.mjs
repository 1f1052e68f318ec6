import assert from "node:assert/strict";
import { chmodSync, mkdirSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { collect } from "../../action/evidence.mjs";
import { failureReasons } from "../../action/finish.mjs";
import { scratch } from "./scratch.mjs";

const SERVICE = { id: "a", pid: 5, ready: 2, started: 1 };
const REPORT = {
	id: "a",
	started: 1,
	updated: 3,
	result: "healthy",
	violations: 0,
	warnings: { critical_codes: [] },
};
const ROOT_ONLY = {
	skip: process.getuid?.() !== 0 && "evidence must be root's",
};

/** @param {import("node:test").TestContext} t */
function service(t) {
	const folder = scratch(t),
		file = `${folder}/a/report.json`;
	/** @param {Partial<typeof REPORT>} difference */
	const write = (difference) =>
		writeFileSync(file, JSON.stringify({ ...REPORT, ...difference }), {
			mode: 0o644,
		});

	mkdirSync(`${folder}/a`);
	writeFileSync(`${folder}/a/ready.json`, JSON.stringify(SERVICE), {
		mode: 0o644,
	});
	write({});
	return {
		file,
		write,
		options: { folder, timeout: 100, isRunning: () => true },
	};
}

test("post waits for a report written after it began", ROOT_ONLY, async (t) => {
	const { write, options } = service(t);
	const timer = setInterval(
		() => write({ updated: Date.now(), violations: 1 }),
		10,
	);

	t.after(() => clearInterval(timer));
	write({ updated: Date.now() });
	const { report, stale } = await collect(SERVICE, {
		...options,
		timeout: 20000,
	});

	assert.deepEqual([stale, report.violations], [undefined, 1]);
});

test("a report from the past or the future is stale", ROOT_ONLY, async (t) => {
	const { write, options } = service(t);

	for (const updated of [Date.now(), Date.now() + 3600000]) {
		write({ updated });
		assert.match(
			`${(await collect(SERVICE, options)).stale}`,
			/does not answer/,
		);
	}
});

test(
	"another service's report, or one that others can write, is refused",
	ROOT_ONLY,
	async (t) => {
		const { file, write, options } = service(t);

		write({ started: 9 });
		await assert.rejects(collect(SERVICE, options), /not from the service/);
		chmodSync(file, 0o664);
		await assert.rejects(collect(SERVICE, options), /others than root/);
	},
);

test("what fails a job", () => {
	const violated = { ...REPORT, result: "warning", violations: 2 };

	assert.deepEqual(failureReasons({ report: REPORT }, true), []);
	assert.deepEqual(failureReasons({ report: violated }, false), []);
	assert.match(
		`${failureReasons({ report: violated }, true)}`,
		/fail_on_violation/,
	);
	assert.match(
		`${failureReasons({ report: { ...REPORT, result: "critical" } }, false)}`,
		/did not stay whole/,
	);
	assert.match(
		`${failureReasons({ report: REPORT, stale: "why" }, false)}`,
		/stale, as why/,
	);
});
