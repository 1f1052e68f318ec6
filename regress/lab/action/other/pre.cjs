const { connect } = require("node:net");

for (const host of ["allowed.test", "198.51.100.50"]) {
	connect(7000, host)
		.on("error", (error) => console.log(`hook: ${host} ${error.code}`))
		.end("from-hook\n")
		.resume();
}
