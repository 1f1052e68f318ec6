// Checks the Action's files, which "make dist" wrote, against their manifest,
// and copies them.
import { createHash } from "node:crypto";
import {
	chmodSync,
	existsSync,
	mkdirSync,
	readFileSync,
	writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { Failure } from "./runner.mjs";

/** @typedef {Map<string, Buffer | string>} Files by relative path */

export const MANIFEST = "SHA256SUMS";

/** @param {string} fault */
function damaged(fault) {
	return new Failure(
		`The Action's bundle is damaged: ${fault}. Pin the ` +
			`commit of a release, and let nothing change the Action's folder.`,
	);
}

/** @param {string} root */
export function readManifest(root) {
	if (!existsSync(join(root, MANIFEST))) {
		throw new Failure(
			"This is Picket's source tree, which holds no bundle. " +
				'Pin the commit of a release, or use what "make dist" writes to ' +
				"build/action/.",
		);
	}
	return readFileSync(join(root, MANIFEST), "utf8");
}

/**
 * Checks every file of the manifest, and returns the bytes that were checked.
 * The programs of other architectures are not returned.
 * @param {string} root
 * @param {string} manifest
 * @param {string} arch
 * @param {boolean} [checkAll] false also skips checking those programs
 * @returns {Files}
 */
export function readBundle(root, manifest, arch, checkAll = true) {
	/** @type {Files} */
	const files = new Map([[MANIFEST, manifest]]);

	for (const line of manifest.trimEnd().split("\n")) {
		const [, digest, path] =
			/^([0-9a-f]{64}) {2}((?:\w[\w.-]*\/)*\w[\w.-]*)$/.exec(line) ?? [];

		if (path === undefined)
			throw damaged(`${MANIFEST} has the line "${line.slice(0, 200)}"`);
		const wanted =
			!/^bundle\/.*\//.test(path) || path.startsWith(`bundle/${arch}/`);

		if (!wanted && !checkAll) continue;
		if (!existsSync(join(root, path))) throw damaged(`${path} is missing`);
		const bytes = readFileSync(join(root, path));

		if (createHash("sha256").update(bytes).digest("hex") !== digest)
			throw damaged(`${path} does not match ${MANIFEST}`);
		if (wanted) files.set(path, bytes);
	}
	if (!files.has(`bundle/${arch}/bin/picket`))
		throw damaged(`it holds no programs for ${arch}`);
	return files;
}

/** @param {string} path */
export function isProgram(path) {
	return /\/picket(-[a-z]+)?$/.test(path);
}

/**
 * Writes the files and sets their modes explicitly, because an archive may have
 * lost the modes and the umask varies.
 * @param {string} root
 * @param {Files} files
 */
export function writeTree(root, files) {
	for (const [path, bytes] of files) {
		mkdirSync(join(root, dirname(path)), { recursive: true });
		writeFileSync(join(root, path), bytes);
		chmodSync(join(root, path), isProgram(path) ? 0o755 : 0o644);
		for (let folder = path; folder !== "."; ) {
			folder = dirname(folder);
			chmodSync(join(root, folder), 0o755);
		}
	}
}
