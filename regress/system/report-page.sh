#!/bin/bash
# In a browser the page sorts and filters, runs none of the job's text as a
# script, and loads no other resource.
# deadline: 120
. regress/harness/system.sh

guard -- true
attack='"><img src=http://198.18.0.1/ onerror=window.attacked=1></script>'
python3 -B "$HARNESS/inflate.py" <guard.json | jq --arg attack "$attack" '
    .network = [.network[0, 9, 10, 1001]] | .network[3] |=
    (.destination = $attack | .actors[0] |= (.step = $attack | .name = $attack))
    ' | picket report --format html - >page.html
lacks '(src|href)="|url\(|@import' "$(cat page.html)"

cat page.html - >probe.html <<'END'
<script>
const all = (selector) => [...document.querySelectorAll(selector)];
const shown = () => all("tbody tr").filter((row) => row.offsetHeight > 0)
    .map((row) => row.cells[1].textContent.slice(0, 7)).join();
const choose = (id, value, event) => {
	document.getElementById(id).value = value;
	document.getElementById(id).dispatchEvent(new Event(event));
	return shown();
};
const click = (node) => (node.click(), shown());

onload = () => console.log("SEEN " + JSON.stringify({
	first: shown(),
	byName: click(all("th button")[1]),
	reversed: click(all("th button")[1]),
	byCount: click(all("th button")[3]),
	filtered: choose("filter", "HOST-1 443", "input"),
	cleared: choose("filter", "", "input"),
	allowed: choose("decision", "allowed", "change"),
	marked: click(all(".lane button").pop()),
	lanes: all(".lane > span").map((lane) => lane.textContent),
	clean: !window.attacked && all("img").length === 0 &&
	    performance.getEntriesByType("resource").length === 0,
}) + " END");
</script>
END
as_user chromium --headless --no-sandbox --disable-gpu --enable-logging=stderr \
    --disable-dev-shm-usage --dump-dom "file://$WORK/probe.html" \
    >/dev/null 2>"$STATE/browser.log"
sed -n 's/.*SEEN \(.*\) END.*/\1/p' "$STATE/browser.log" >guard.json
report '.clean'
report '.first == "host-9.,host-10,\"><img ,host-0."'
report '.byName == "\"><img ,host-0.,host-9.,host-10"'
report '.reversed == "host-10,host-9.,host-0.,\"><img "'
report '.byCount | endswith("host-9.,host-10")'
report '.filtered == "\"><img ,host-10"'
report '.cleared == .byCount and .allowed == "host-0."'
report '.marked == "\"><img "'
report '.lanes[0] == "checkout-node" and (.lanes[1] | endswith("</script>"))'
