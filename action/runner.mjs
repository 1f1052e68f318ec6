// The interface to GitHub's runner: the log, annotations, and the state that
// passes between the pre, main and post stages.
import { appendFileSync } from "node:fs";

/**
 * Identifies one start of the service.
 * @typedef {{ id: string, pid: number, ready: number, started: number }} Service
 *
 * @typedef {object} State
 * @property {"deferred" | "off" | "failed" | "started"} status
 * @property {Record<string, string>} [inputs] a digest of each
 * @property {Service} [service] after a failed start, the fallback guard
 * @property {boolean} [failOnViolation]
 * @property {boolean} [onlyWarns] post must not fail the job
 * @property {boolean} [protectLater] see act.mjs
 */

/** The runner cuts an annotation at this length, in the log as well. */
const ANNOTATION_MAX = 4096;

/** An expected error, whose message gives the cause and the remedy. */
export class Failure extends Error {}

/** @param {string} character */
function escaped(character) {
	return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/**
 * Escapes "##[" and everything but printable ASCII. The runner obeys "##["
 * anywhere in a line, and may overlook an invisible character inside it. The
 * escapes are JSON's, so a line of JSON keeps its meaning.
 * @param {string} line
 */
function escapeLine(line) {
	return line.replace(/[^ -~]|#(?=#\[)/g, escaped);
}

/**
 * Escapes the text so that no line is a workflow command, in either syntax.
 * @param {string} text
 */
export function escapeCommands(text) {
	return lines(text)
		.map((line) => escapeLine(line).replace(/(?<=^\s*):(?=:)/, escaped))
		.join("\n");
}

/** @param {string} text */
function lines(text) {
	return text.trimEnd().split("\n");
}

/** @param {string} text */
export function log(text) {
	console.log(escapeCommands(text));
}

/**
 * @param {"warning" | "error"} level
 * @param {string} text
 */
export function annotate(level, text) {
	const data = escapeCommands(text)
		.replaceAll("%", "%25")
		.replaceAll("\n", "%0A");

	if (data.length > ANNOTATION_MAX) log(text);
	console.log(`::${level} title=Picket::${data}`);
}

/**
 * Passes on the annotations that picket wrote, and no other command.
 * @param {string} text
 */
export function relayAnnotations(text) {
	for (const line of lines(text)) {
		if (/^::(notice|warning|error)( |::)/.test(line))
			console.log(escapeLine(line));
		else if (line !== "") log(line);
	}
}

/**
 * @param {"GITHUB_ENV" | "GITHUB_STATE" | "GITHUB_STEP_SUMMARY"} variable
 * @param {string} text
 */
export function appendTo(variable, text) {
	const file = process.env[variable];

	if (!file)
		throw new Failure(
			`${variable} is not set; only a runner can start this.`,
		);
	appendFileSync(file, text);
}

/**
 * Saves the state for the later stages. The runner keeps it in memory and lets
 * it override the job's environment, so no step can change it.
 * @param {State} state
 */
export function saveState(state) {
	appendTo("GITHUB_STATE", `picket=${JSON.stringify(state)}\n`);
}

/** @returns {State | undefined} */
export function loadState() {
	const text = process.env.STATE_picket;

	return text ? JSON.parse(text) : undefined;
}

/** @param {unknown} error */
export function messageOf(error) {
	return error instanceof Error ? error.message : String(error);
}

/** @param {() => Promise<void>} stage */
export async function runStage(stage) {
	try {
		await stage();
	} catch (error) {
		annotate(
			"error",
			error instanceof Failure
				? error.message
				: `Picket failed: ${messageOf(error)}`,
		);
		process.exitCode = 1;
	}
}
