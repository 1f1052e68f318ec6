// Masks secrets in a sandbox's output. A program that sees GITHUB_ACTIONS
// prints its secrets after "::add-mask::". The runner's commands are stopped
// while the sandbox runs, so the runner would show those lines. Masking them
// here, and not passing the command on, also keeps the sandbox from hiding text
// in the logs of other steps.

const REQUEST = /(^[ \t]*::add-mask::|##\[add-mask\])(.*)/gim;
const ESCAPE = /%(0A|0D|25|3B|5D)/g;
const LINE_MAX = 1 << 24;

/**
 * Returns the value and each of its lines, all of which the runner would mask.
 * @param {string} value
 */
function secretsIn(value) {
	return [value, ...value.replace(ESCAPE, decodeURIComponent).split(/[\r\n]/)]
		.map((line) => line.replace(/^[ \t]+/, "").trimEnd())
		.filter(Boolean);
}

/**
 * Yields complete lines, so that no secret is split between two chunks. Latin-1
 * preserves every byte. The runner also waits for the end of a line, so this
 * delays nothing.
 * @param {AsyncIterable<Buffer>} chunks
 */
async function* wholeLines(chunks) {
	let partial = "";

	for await (const chunk of chunks) {
		const end =
			partial.length > LINE_MAX
				? chunk.length
				: Math.max(chunk.lastIndexOf(10), chunk.lastIndexOf(13)) + 1;

		if (end > 0) {
			yield partial + chunk.toString("latin1", 0, end);
			partial = "";
		}
		partial += chunk.toString("latin1", end);
	}
	yield partial;
}

/** @param {AsyncIterable<Buffer>} chunks */
export async function* masked(chunks) {
	/** @type {string[]} */
	let secrets = [];

	for await (let text of wholeLines(chunks)) {
		const asked = [...text.matchAll(REQUEST)].flatMap(([, , value = ""]) =>
			secretsIn(value),
		);

		secrets = [...new Set([...secrets, ...asked])];
		for (const secret of secrets.sort((a, b) => b.length - a.length))
			text = text.replaceAll(secret, "***");
		yield Buffer.from(text, "latin1");
	}
}
