# Makes CycloneDX of lines "SOURCE VERSION LICENCE", and of runsc. It has no
# date and no serial number, so that a second build gives the same bytes.
def library($name; $version): {
	type: "library",
	name: $name,
	version: $version,
	purl: "pkg:deb/debian/\($name)@\($version | @uri)?arch=source"
};

def licensed($expression): {licenses: [{expression: $expression}]};

def libraries:
	[inputs | split(" ") | library(.[0]; .[1]) + licensed(.[2:] | join(" "))]
	| if length == $count then . else
		error("a library's version is unknown: is /usr/share/doc whole?")
	end;

def gvisor: library("golang-gvisor-gvisor"; $runsc) + licensed("Apache-2.0") + {
	type: "application",
	name: "runsc",
	hashes: [{alg: "SHA-256", content: $digest}],
	components: [$inside | scan("([^ ]+) [(]= ([^)]+)") | library(.[0]; .[1])]
};

{
	bomFormat: "CycloneDX",
	specVersion: "1.5",
	version: 1,
	metadata: {component: ({type: "application", name: "picket",
	    version: $version} + licensed("ISC"))},
	components: (libraries + [gvisor])
}
