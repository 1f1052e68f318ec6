// Reads the file that the input allowlist_file names. picket parses it.
import {
	closeSync,
	constants,
	fstatSync,
	openSync,
	readSync,
	realpathSync,
} from "node:fs";
import { relative, resolve } from "node:path";
import { InputFailure } from "./inputs.mjs";
import { messageOf } from "./runner.mjs";

/** This is POLICY_TEXT_MAX of common/policy/plan.h. */
const SIZE_MAX = 1024 * 1024;

/** What to do about a missing file, in each stage. */
const ADVICE = {
	pre:
		"Picket starts before every step, even checkout, so it can read only " +
		"a file of the runner's image or of a wrapping action. For a " +
		'checked-out file, write "start: main" and put Picket after checkout; ' +
		"whoever can change the checked-out commit, such as a pull request's " +
		"author, then sets the list",
	main:
		"A relative path starts at the workspace, and the step that checks " +
		"the file out must come before Picket's",
};

/**
 * @param {string} folder
 * @param {string} path
 */
function isAmongFilesOf(folder, path) {
	return !relative(folder, path)
		.split("/")
		.some((part) => part === ".." || part === ".git");
}

/**
 * picket quotes a bad line in the log. So a link in a pull request must not
 * lead it to a file of the machine's, or to the token that checkout has stored.
 * @param {string} path
 * @param {string} workspace
 */
function readList(path, workspace) {
	const target = realpathSync(path);

	if (
		isAmongFilesOf(workspace, path) &&
		!isAmongFilesOf(realpathSync(workspace), target)
	)
		throw new Error("a symbolic link leads out of the checked-out files");
	// Without O_NONBLOCK, opening a FIFO would wait for a writer.
	const fd = openSync(target, constants.O_RDONLY | constants.O_NONBLOCK);
	const bytes = Buffer.alloc(SIZE_MAX + 1);

	try {
		if (!fstatSync(fd).isFile()) throw new Error("not a regular file");
		const size = readSync(fd, bytes);

		if (size > SIZE_MAX) throw new Error("past the limit of 1 MiB");
		return bytes.subarray(0, size);
	} finally {
		closeSync(fd);
	}
}

/**
 * No step has run before pre, so any file that is in the workspace by then is
 * left from another job.
 * @param {string} name an absolute path, or one from the workspace
 * @param {string} workspace
 * @param {"pre" | "main"} stage
 */
export function readAllowlistFile(name, workspace, stage) {
	const path = resolve(workspace, name);

	try {
		if (stage === "pre" && isAmongFilesOf(workspace, path))
			throw new Error(`not checked out yet. ${ADVICE.pre}`);
		return readList(path, workspace);
	} catch (error) {
		const isMissing = Object(error).code === "ENOENT";

		throw new InputFailure(
			`allowlist_file "${name.slice(0, 300)}": ` +
				`${isMissing ? `no such file. ${ADVICE[stage]}` : messageOf(error)}.`,
		);
	}
}
