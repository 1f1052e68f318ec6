// act removes the Action's folder and copies it again before main, so in pre it
// cannot be made read-only, and in main there is no root left to do that.
//
// So pre makes the folder above it root's and sticky, and has root leave a
// spare link to its own copy. main moves that link into the folder's place,
// from where only root can take it again.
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
import { COPY, ROOT } from "./places.mjs";
import { runAsRoot } from "./program.mjs";
import { Failure } from "./runner.mjs";

const ABOVE = dirname(ROOT);
const ANCHOR = `${ABOVE}/.picket-anchor`;
const SPARE = `${ABOVE}/.picket-spare/link`;

export function checkLayout() {
	if (basename(ABOVE) !== "actions") {
		throw new Failure(
			"Under act, an Action in a repository's subfolder " +
				'needs "start: main".',
		);
	}
}

/** Returns a file whose protection holds every folder above the Action's. */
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
		ABOVE,
	]);
	return ANCHOR;
}

export function protect() {
	readBundle(ROOT, readManifest(COPY), process.arch);
	rmSync(ROOT, { recursive: true });
	renameSync(SPARE, ROOT);
	if (lstatSync(ROOT).uid !== 0 || readlinkSync(ROOT) !== COPY)
		throw new Failure(
			`Something replaced ${SPARE}, so post cannot be trusted.`,
		);
}
