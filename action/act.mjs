// Protects the Action's folder under act, the tool that runs workflows locally.
// act removes that folder and copies it again before main. So pre cannot make
// it read-only, and by main the job has lost sudo.
//
// Instead, pre makes the parent folder root's and sticky, and has root create a
// spare symbolic link to root's copy of the Action. main renames that link to
// the folder's name. The sticky bit then lets only root remove it.
import {
	lstatSync,
	mkdirSync,
	readlinkSync,
	renameSync,
	rmSync,
	writeFileSync,
} from "node:fs";
import { userInfo } from "node:os";
import { basename, dirname } from "node:path";
import { readBundle, readManifest } from "./bundle.mjs";
import { COPY, ROOT } from "./paths.mjs";
import { runAsRoot } from "./program.mjs";
import { Failure } from "./runner.mjs";

const PARENT = dirname(ROOT);
const ANCHOR = `${PARENT}/.picket-anchor`;
const SPARE = `${PARENT}/.picket-spare/link`;

export function checkLayout() {
	if (basename(PARENT) !== "actions") {
		throw new Failure(
			"Under act, an Action in a repository's subfolder " +
				'needs "start: main".',
		);
	}
}

/**
 * Runs in pre. Returns a file to pass to --protect, which also keeps every
 * folder above the Action's from being renamed.
 */
export async function prepare() {
	writeFileSync(ANCHOR, "");
	mkdirSync(dirname(SPARE));
	await runAsRoot(["/usr/bin/ln", "-sT", COPY, SPARE]);
	await runAsRoot([
		"/usr/bin/install",
		"-d",
		"-o",
		"0",
		"-g",
		String(userInfo().gid),
		"-m",
		"1775",
		PARENT,
	]);
	return ANCHOR;
}

/** Runs in main. Checks act's new copy, and replaces it with root's link. */
export function protect() {
	readBundle(ROOT, readManifest(COPY), process.arch);
	rmSync(ROOT, { recursive: true });
	renameSync(SPARE, ROOT);
	if (lstatSync(ROOT).uid !== 0 || readlinkSync(ROOT) !== COPY)
		throw new Failure(
			`Something replaced ${SPARE}, so post cannot be trusted.`,
		);
}
