import assert from "node:assert/strict";
import { test } from "node:test";
import {
	annotate,
	escapeCommands,
	relayAnnotations,
} from "../../action/runner.mjs";

/**
 * Returns the lines that the runner might obey if it ignored non-ASCII bytes.
 * @param {string} text
 */
function commands(text) {
	return text
		.split(/[\r\n]/)
		.filter((line) => /^\s*::|##\[/.test(line.replace(/[^ -~]/g, "")));
}

/**
 * @param {import("node:test").TestContext} t
 * @param {() => void} print
 */
function printed(t, print) {
	const log = t.mock.method(console, "log", () => {});

	print();
	log.mock.restore();
	return log.mock.calls.map((call) => call.arguments[0]).join("\n");
}

function* hostileTexts() {
	const pieces = [
		"::",
		":",
		"#",
		"##[",
		"[",
		"]",
		"\n",
		"\r",
		" ",
		"\t",
		"%0A",
		"error",
		"\u200b",
		"\u0085",
		"\u2028",
		"\0",
		"\x1b",
		"\\",
		"\u{1f600}",
	];
	let seed = 1;
	const piece = () =>
		pieces[(seed = (seed * 48271) % 2147483647) % pieces.length];

	for (let i = 0; i < 5000; i++)
		yield Array.from({ length: 8 }, piece).join("");
}

test("no text becomes a command, and JSON keeps its meaning", () => {
	assert.ok([...hostileTexts()].some((text) => commands(text).length > 0));
	for (const text of hostileTexts()) {
		assert.deepEqual(commands(escapeCommands(text)), []);
		assert.equal(JSON.parse(escapeCommands(JSON.stringify(text))), text);
	}
	assert.equal(
		escapeCommands("a  2001:db8::1 # b\n  c\n"),
		"a  2001:db8::1 # b\n  c",
	);
});

test("an error is one command, whatever it quotes", (t) => {
	assert.equal(
		printed(t, () => annotate("error", "100%0A\n::add-mask::a\r##[group]")),
		"::error title=Picket::100%250A%0A\\u003a:add-mask::a\\u000d\\u0023#[group]",
	);
});

test("the log has all of an error that the runner would cut", (t) => {
	const text = `${"filler\n".repeat(600)}::the cause`;
	const output = printed(t, () => annotate("error", text));

	assert.ok(output.startsWith(`${escapeCommands(text)}\n::error `));
	assert.equal(commands(output).length, 1);
});

test("only annotations are relayed", (t) => {
	assert.deepEqual(
		commands(
			printed(t, () =>
				relayAnnotations(
					"::warning title=a::b\n::save-state name=picket::\n::errors::\n",
				),
			),
		),
		["::warning title=a::b"],
	);
});
