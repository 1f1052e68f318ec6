# Checks that a file includes only headers of its own folder, of common/ and of
# proto/. Folders whose sources are linked into one program count as one. The
# variable "programs" is make's SOURCE_LISTS.
BEGIN {
	for (p = split(programs, lists, " "); p > 0; p--) {
		n = split(lists[p], files, ",")
		for (i = 1; i <= n; i++)
			for (j = 1; j <= n; j++)
				linked[folder(files[i]), folder(files[j])]
	}
}

function folder(path) {
	sub(/\/[^\/]*$/, "", path)
	return path
}

/^#include "/ {
	header = substr($2, 2, length($2) - 2)
	from = folder(FILENAME)
	to = folder(header)
	if (header !~ /\.\./ &&
	    (to == from || to ~ /^(common|proto)(\/|$)/ || (from, to) in linked))
		next
	printf "%s:%d: %s may not include %s\n", FILENAME, FNR, from, header
	failed = 1
}

END { exit failed }
