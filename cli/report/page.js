// Sorts and filters the table. It only compares text from the job, and never
// inserts it as markup.
"use strict";

function addControls(table) {
	const filter = document.getElementById("filter");
	const decision = document.getElementById("decision");
	const headings = [...table.tHead.rows[0].cells];
	const collator = new Intl.Collator("en", { numeric: true });
	const rows = [...table.tBodies[0].rows].map((node) => {
		const cells = [...node.cells].map((cell) => cell.textContent);

		return { node, cells, text: cells.join(" ").toLowerCase() };
	});

	function show() {
		const words = filter.value.toLowerCase().split(/\s+/);
		let shown = 0;

		for (const { node, cells, text } of rows) {
			node.hidden = !["", cells[0]].includes(decision.value) ||
			    !words.every((word) => text.includes(word));
			shown += !node.hidden;
		}
		document.getElementById("shown").value =
		    `${shown} of ${rows.length}`;
	}

	function sort(heading) {
		const sign = heading.ariaSort === "ascending" ? -1 : 1;
		const at = heading.cellIndex;

		for (const other of headings)
			other.ariaSort = null;
		heading.ariaSort = sign > 0 ? "ascending" : "descending";
		rows.sort((a, b) =>
		    sign * collator.compare(a.cells[at], b.cells[at]));
		table.tBodies[0].replaceChildren(...rows.map((r) => r.node));
	}

	for (const heading of headings)
		heading.onclick = () => sort(heading);
	for (const mark of document.querySelectorAll(".lane button")) {
		mark.onclick = () => {
			filter.value = mark.value;
			decision.value = "";
			show();
		};
	}
	filter.oninput = decision.onchange = show;
	document.getElementById("filters").hidden = false;
	show();
}

document.querySelectorAll("#rows").forEach(addControls);
