# Makes CycloneDX of lines "SOURCE VERSION LICENCE". It has no date and no
# serial number, so that a second build gives the same bytes.
{
	bomFormat: "CycloneDX",
	specVersion: "1.5",
	version: 1,
	metadata: {component: {type: "application", name: "picket",
	    version: $version, licenses: [{expression: "ISC"}]}},
	components: [inputs | split(" ") | {
		type: "library",
		name: .[0],
		version: .[1],
		purl: "pkg:deb/debian/\(.[0])@\(.[1] | @uri)?arch=source",
		licenses: [{expression: .[2:] | join(" ")}]
	}]
}
| if .components | length == $count then . else
	error("a library's version is unknown: is /usr/share/doc whole?")
end
