import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { test } from "node:test";
import { readAllowlistFile } from "../../action/allowlist.mjs";
import { scratch } from "./scratch.mjs";

const PICKET = resolve(`${process.env.BUILD}/bin/picket`);

test("a path is absolute, or starts at the workspace", (t) => {
	const [workspace, image] = [scratch(t), scratch(t)];

	writeFileSync(`${workspace}/list`, "a.test");
	writeFileSync(`${image}/list`, "b.test");
	assert.equal(`${readAllowlistFile("list", workspace, "main")}`, "a.test");
	assert.equal(
		`${readAllowlistFile(`${image}/list`, workspace, "pre")}`,
		"b.test",
	);
});

test("a missing file's message depends on the stage", (t) => {
	const workspace = scratch(t);

	assert.throws(
		() => readAllowlistFile(`${scratch(t)}/list`, workspace, "pre"),
		/list": no such file.*start: main.*pull request's author/,
	);
	assert.throws(
		() => readAllowlistFile("list", workspace, "main"),
		/"list": no such file.*must come before/,
	);
});

test("pre does not read a file that another job left in the workspace", (t) => {
	const workspace = scratch(t);

	writeFileSync(`${workspace}/list`, "a.test");
	for (const name of ["list", `${workspace}/list`])
		assert.throws(
			() => readAllowlistFile(name, workspace, "pre"),
			/not checked out yet.*start: main/,
		);
});

test("only a regular file of at most 1 MiB is read", (t) => {
	const workspace = scratch(t);
	/** @param {string} name */
	const read = (name) => readAllowlistFile(name, workspace, "main");

	execFileSync("mkfifo", [`${workspace}/fifo`]);
	for (const name of ["fifo", ".", "/dev/zero"])
		assert.throws(() => read(name), /not a regular file/, name);
	writeFileSync(`${workspace}/big`, "");
	truncateSync(`${workspace}/big`, 2 ** 20);
	assert.equal(read("big").length, 2 ** 20);
	truncateSync(`${workspace}/big`, 2 ** 33);
	assert.throws(() => read("big"), /limit of 1 MiB/);
});

test("a checked-out link must stay among the checked-out files", (t) => {
	const [workspace, image] = [scratch(t), scratch(t)];
	/** @param {string} name */
	const read = (name) => `${readAllowlistFile(name, workspace, "main")}`;

	mkdirSync(`${workspace}/.git`);
	for (const file of [
		`${workspace}/list`,
		`${workspace}/.git/config`,
		`${image}/list`,
	])
		writeFileSync(file, "a.test");
	symlinkSync("list", `${workspace}/inside`);
	symlinkSync("list", `${image}/link`);
	symlinkSync(".git/config", `${workspace}/token`);
	symlinkSync(image, `${workspace}/outside`);
	assert.equal(read("inside"), "a.test");
	assert.equal(read(`${image}/link`), "a.test");
	for (const name of ["token", "outside/list"])
		assert.throws(() => read(name), /link leads out/, name);
});

test("a file from Windows gives the same rules, or a message", (t) => {
	const cwd = scratch(t);
	/** @param {Buffer | string} bytes */
	const rules = (bytes) => {
		writeFileSync(`${cwd}/list`, bytes);
		writeFileSync(`${cwd}/copy`, readAllowlistFile("list", cwd, "main"));
		return JSON.parse(
			execFileSync(PICKET, ["render-plan", "--allowlist=copy"], {
				cwd,
				encoding: "utf8",
				stdio: "pipe",
			}),
		).data.rules;
	};
	const windows = "\ufeffa.test\r\nb.test:22\r\n";

	assert.equal(rules(windows).length, 2);
	assert.deepEqual(rules(windows), rules("a.test\nb.test:22\n"));
	assert.throws(
		() => rules(Buffer.from(windows, "utf16le")),
		/UTF-16.*save it as UTF-8/,
	);
});
